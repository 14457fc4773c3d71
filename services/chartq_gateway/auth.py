"""Who is calling."""

from typing import Annotated, Any

import jwt
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field, StrictBool, ValidationError

from chartq_core.errors import ChartqError, explain_validation
from chartq_core.identity import LOCAL, Identity
from chartq_gateway.context import context_of

_BEARER = HTTPBearer(auto_error=False, description="Needed when CHARTQ_JWT_SECRET is set.")


class _Claims(BaseModel):
    sub: str = Field(min_length=1)
    tenant: str = Field(min_length=1)
    write: StrictBool = False
    filters: Any = None


async def _identify(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> Identity:
    secret = context_of(request).settings.jwt_secret
    if secret is None:
        return LOCAL
    if bearer is None:
        raise _unauthorised("Send a token: Authorization: Bearer <JWT>.")
    try:
        payload = jwt.decode(
            bearer.credentials, secret.get_secret_value(), ["HS256"], options={"require": ["exp"]}
        )
        claims = _Claims.model_validate(payload)
    except jwt.InvalidTokenError as error:
        raise _unauthorised(f"The token is not valid: {error}.") from None
    except ValidationError as error:
        raise _unauthorised(f"The token's claims: {explain_validation(error.errors())}") from None
    if claims.filters is not None:
        # Serving such a token with its filters ignored would show rows that it must not see.
        raise ChartqError(
            "row_security_unsupported", "This server does not accept tokens with filters.", 403
        )
    return Identity(tenant=claims.tenant, sub=claims.sub, write=claims.write)


def _unauthorised(message: str) -> ChartqError:
    return ChartqError("unauthorized", message, 401)


Caller = Annotated[Identity, Depends(_identify)]
