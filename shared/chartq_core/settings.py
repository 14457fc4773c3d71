"""Every setting, read from the environment."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, AliasChoices, DirectoryPath, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


def _redis_address(url: str) -> str:
    # The parser's own message could quote a part of the password.
    with suppress(ValueError):
        if url.startswith(("redis://", "rediss://", "unix://")) and urlsplit(url).port != 0:
            return url
    raise ValueError(
        "expected redis://:PASSWORD@HOST:PORT/DB, rediss://… or unix:///PATH, "
        "with the password percent-encoded"
    )


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CHARTQ_", env_ignore_empty=True, validate_by_name=True, frozen=True
    )

    model: str | None = Field(
        None, description="The model that plans. Unset, the built-in planner does."
    )
    openai_base_url: str | None = Field(
        None, validation_alias="OPENAI_BASE_URL", description="An OpenAI-compatible server."
    )
    openai_api_key: SecretStr | None = Field(
        None, validation_alias="OPENAI_API_KEY", description="That server's key."
    )
    model_options: dict[str, Any] = Field(
        {}, description='JSON merged into each model request, such as `{"temperature": 0}`.'
    )
    model_timeout_s: float = Field(120, gt=0, description="Time allowed for one model call.")

    redis_url: Annotated[str, AfterValidator(_redis_address)] = Field(
        "redis://127.0.0.1:6379/0", description="`redis://`, `rediss://` or `unix://`."
    )
    storage: Path = Field(
        default_factory=lambda: Path.home() / ".local" / "share" / "chartq",
        description="The folder that holds packages.",
    )
    skills: DirectoryPath | None = Field(
        None, description="A folder of your own `templates/` and `prompts/`."
    )
    concurrency: int | None = Field(
        None, gt=0, description="How many steps a worker runs at once. Each queue has a default."
    )
    jwt_secret: SecretStr | None = Field(
        None,
        min_length=32,
        description="Verifies HS256 bearer tokens. Unset, the gateway serves loopback only.",
    )

    secret_key: SecretStr | None = Field(
        None,
        min_length=32,
        description="Encrypts callers' own model keys in Redis. The same in every service.",
    )
    budget_check: str | None = Field(
        None, description="`module:function` that may refuse a turn before it costs anything."
    )
    issue_reports: bool = Field(True, description="Record the reports that users send.")
    report_webhook: SecretStr | None = Field(
        None, description="An address that is sent each report, without its conversation."
    )
    langfuse_url: str | None = Field(
        None,
        validation_alias=AliasChoices("LANGFUSE_BASE_URL", "LANGFUSE_HOST"),
        description="With its two keys, sends model calls and reports to Langfuse.",
    )
    langfuse_public_key: str | None = Field(
        None, validation_alias="LANGFUSE_PUBLIC_KEY", description="Langfuse's public key."
    )
    langfuse_secret_key: SecretStr | None = Field(
        None, validation_alias="LANGFUSE_SECRET_KEY", description="Langfuse's secret key."
    )

    lease_s: float = Field(
        10, gt=0, description="A step whose worker is silent this long is run again."
    )
    turn_deadline_s: float = Field(300, gt=0, description="A turn fails after this long.")
    upload_deadline_s: float = Field(3600, gt=0, description="An upload fails after this long.")
    job_ttl_s: int = Field(3600, gt=0, description="How long a finished job can be read.")

    query_timeout_s: float = Field(30, gt=0, description="Time allowed for one query.")
    query_memory_mb: int = Field(
        2048, ge=64, description="Memory for one package's queries; the rest spills to disk."
    )

    max_request_bytes: int = Field(16 * 2**20, gt=0, description="Largest JSON request.")
    max_upload_bytes: int = Field(
        2 * 2**30, gt=0, description="Largest upload, also after unpacking."
    )
    max_columns: int = Field(2000, gt=0, description="Most columns in a table.")
    max_tables: int = Field(200, gt=0, description="Most tables in a package.")
    max_json_depth: int = Field(32, gt=0, description="Deepest nesting in a JSON file.")
