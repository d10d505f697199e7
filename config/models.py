"""Which models Datamill may call, where they are served, and at what price and pace."""

import json
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

Tier = Literal["cheap", "standard", "strong"]
DEFAULT_MODELS: dict[Tier, str] = {
    "cheap": "claude-haiku-5-5",
    "standard": "claude-sonnet-5-6",
    "strong": "claude-opus-5-6",
}


class Served(NamedTuple):
    """The provider whose protocol a model speaks, and the model's name there."""

    provider: str
    name: str


def served(model: str) -> Served:
    """Claude models are Anthropic's and all others OpenAI-compatible, unless a prefix says otherwise."""
    provider, _, name = model.partition(":")
    if name and provider in ("anthropic", "openai"):
        return Served(provider, name)
    return Served("anthropic" if model.startswith("claude") else "openai", model)


def _unset_if_blank(value: object) -> object:
    return (value.strip() or None) if isinstance(value, str) else value


def split_names(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _fit_for_a_header(key: SecretStr | None) -> SecretStr | None:
    if key and not all("!" <= character <= "~" for character in key.get_secret_value()):
        raise ValueError("the key holds a space or a character that is not ASCII; copy it again")
    return key


def _http_url(url: str | None) -> str | None:
    return url and str(HttpUrl(url)).rstrip("/")


Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Name = Annotated[str | None, BeforeValidator(_unset_if_blank)]
Url = Annotated[Name, AfterValidator(_http_url)]
Key = Annotated[SecretStr | None, BeforeValidator(_unset_if_blank), AfterValidator(_fit_for_a_header)]


class Price(BaseModel):
    """Dollars per million tokens. Cached tokens cost the same as other input unless given."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DATAMILL_",
        env_ignore_empty=True,
        validate_by_name=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    # Every variable from which an SDK would take a credential, whether or not Datamill uses it.
    secret_names: ClassVar[tuple[str, ...]] = (
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_CUSTOM_HEADERS",
        "ANTHROPIC_IDENTITY_TOKEN",
        "OPENAI_ADMIN_KEY",
        "OPENAI_API_KEY",
        "OPENAI_CUSTOM_HEADERS",
    )

    anthropic_api_key: Key = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: Url = Field(default=None, validation_alias="ANTHROPIC_BASE_URL")
    openai_api_key: Key = Field(default=None, validation_alias="OPENAI_API_KEY")
    openai_base_url: Url = Field(default=None, validation_alias="OPENAI_BASE_URL")

    model: Name = None
    model_cheap: Name = None
    model_strong: Name = None
    model_fallback: Name = None
    model_choices: Annotated[list[str], NoDecode, BeforeValidator(split_names)] = []
    model_prices: dict[str, Price | Literal["free"]] = {}

    model_requests_per_minute: PositiveInt | None = None
    model_tokens_per_minute: PositiveInt | None = None
    model_timeout_seconds: PositiveFloat = 600
    model_connect_seconds: PositiveFloat = 5
    context_tokens: PositiveInt = 60_000

    def model_for(self, tier: Tier) -> str:
        """A tier's model. Once the operator names a model, no default one is called beside it."""
        own = {"cheap": self.model_cheap, "strong": self.model_strong}.get(tier)
        return own or self.model or DEFAULT_MODELS[tier]

    def allowed_models(self) -> list[str]:
        """The models that a run may choose."""
        return list(dict.fromkeys([*map(self.model_for, DEFAULT_MODELS), *self.model_choices]))

    def model_problem(self) -> str | None:
        """What to set before a run can call a model, or None when all is in place."""
        if not (self.model or self.anthropic_api_key):
            return (
                "No model is configured. Set ANTHROPIC_API_KEY to use Claude. For an OpenAI-compatible "
                "server, set DATAMILL_MODEL to the model's name, with OPENAI_BASE_URL (such as "
                "http://localhost:11434/v1) or OPENAI_API_KEY. Then start Datamill again."
            )
        for model in filter(None, [*self.allowed_models(), self.model_fallback]):
            if problem := self.access_problem(model):
                return problem
            # The price list knows only public HTTPS services, so this much can be told without loading it.
            local = served(model).provider == "openai" and (self.openai_base_url or "").startswith("http:")
            if local and not self.price_override(model):
                return missing_price(model)
        return None

    def access_problem(self, model: str) -> str | None:
        """What to set before this model can be reached."""
        if served(model).provider == "anthropic":
            return (
                None if self.anthropic_api_key else f"The model {model} needs a key. Set ANTHROPIC_API_KEY."
            )
        if self.openai_api_key or self.openai_base_url:
            return None
        return (
            f"The model {model} needs an OpenAI-compatible server. "
            "Set OPENAI_BASE_URL to its address, or OPENAI_API_KEY to use OpenAI."
        )

    def price_override(self, model: str) -> Price | None:
        price = self.model_prices.get(model) or self.model_prices.get(served(model).name)
        return Price(input=0, output=0) if price == "free" else price


def missing_price(model: str) -> str:
    paid, free = (json.dumps({model: price}) for price in ({"input": 1, "output": 5}, "free"))
    return (
        f"The price of {model} is not known, so no budget could be kept. Set DATAMILL_MODEL_PRICES to "
        f"'{paid}' with its dollars per million tokens, or to '{free}' if it costs you nothing."
    )
