"""Who is asking."""

from pydantic import BaseModel, ConfigDict


class Identity(BaseModel):
    """Packages belong to the tenant; jobs belong to one `sub` within it."""

    model_config = ConfigDict(frozen=True)

    tenant: str
    sub: str
    write: bool = False


LOCAL = Identity(tenant="local", sub="local", write=True)
