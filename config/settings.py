"""Every setting, read from the environment and from `.env` in the working directory."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import NoDecode, SettingsConfigDict

from config.errors import SetupError
from config.home import default_home
from config.models import ModelSettings, split_names

Origin = Annotated[str, Field(pattern=r"^https?://[\w.:-]+$")]


def _scheme(*schemes: str) -> AfterValidator:
    def check(url: str | None) -> str | None:
        if url and not re.match(f"({'|'.join(schemes)})://", url):
            raise ValueError(f"the URL must start with {' or '.join(f'{each}://' for each in schemes)}")
        return url

    return AfterValidator(check)


class Settings(ModelSettings):
    model_config = SettingsConfigDict(env_file=".env", extra="ignore")

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Field(
        default_factory=default_home
    )
    database_url: Annotated[str | None, _scheme("postgresql", "postgres")] = Field(
        default=None, validation_alias="DATABASE_URL", repr=False
    )
    redis_url: Annotated[str | None, _scheme("redis", "rediss", "unix")] = Field(
        default=None, validation_alias="REDIS_URL", repr=False
    )
    blob_url: Annotated[str | None, _scheme("s3")] = None
    blob_cache_mb: PositiveInt = 10_240
    retention_days: PositiveInt | None = None
    plugins: list[str] = []
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    # The server that client commands talk to.
    url: str | None = None
    token: SecretStr | None = None

    secret_key: SecretStr | None = Field(default=None, min_length=32)
    signup: Literal["closed", "open"] = "closed"
    auth_issuer: str | None = None
    auth_audience: str | None = None
    auth_secret: SecretStr | None = Field(default=None, min_length=32)
    auth_jwks_url: Annotated[str | None, _scheme("https", "http")] = None
    cors_origins: Annotated[list[Origin], NoDecode, BeforeValidator(split_names)] = []
    webhook_networks: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(split_names)] = []
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    trusted_proxies: NonNegativeInt = 0
    max_file_mb: PositiveInt = 4096
    max_queued_runs: PositiveInt = Field(default=20_000, le=1_000_000_000)

    # A run's budget, where its request names none. With what a batch adds, it must still be a valid `Budget`.
    max_rounds: PositiveInt = Field(default=10, le=10_000)
    max_steps: PositiveInt = Field(default=200, le=100_000)
    max_cost_usd: NonNegativeFloat = Field(default=5, le=100_000)
    max_seconds: PositiveFloat = Field(default=1800, le=10_000_000)

    think_slots: PositiveInt = 200
    compute_slots: PositiveInt = Field(default_factory=lambda: len(os.sched_getaffinity(0)))
    lease_seconds: float = Field(default=10, ge=2)

    script_seconds: PositiveFloat = 120
    script_memory_mb: PositiveInt = 4096
    script_output_bytes: PositiveInt = 1_000_000
    script_disk_mb: PositiveInt = 512
    reader_seconds: PositiveFloat = 3600
    embedding_model: str | None = None

    def required(self, name: Literal["database_url", "redis_url"]) -> str:
        url: str | None = getattr(self, name)
        if not url:
            raise SetupError(f"{name.upper()} is not set. Set it, or run `datamill up`, which needs neither.")
        return url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        lines = [f"{_variable(str(each['loc'][0]))}: {each['msg']}" for each in invalid.errors()]
        raise SetupError("Mend these settings:\n" + "\n".join(lines)) from None
    except ValueError as unreadable:
        raise SetupError(f"A setting is not valid JSON: {unreadable}") from None


def _variable(field: str) -> str:
    return field if field.isupper() else f"DATAMILL_{field.upper()}"
