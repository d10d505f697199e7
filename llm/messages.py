"""What goes to a model and what comes back."""

from base64 import b64encode
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, PositiveInt

# A script's output may hold lone surrogates, which no request can carry.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]


class Image(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    media_type: str
    data: bytes

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


class Prompt(BaseModel):
    """`system` and `prefix` are the same in all of a run's calls and are cached; the rest varies."""

    model_config = ConfigDict(frozen=True)

    system: Text
    prefix: Text
    body: Text
    images: list[Image] = []
    max_tokens: PositiveInt

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.system, self.prefix, self.body


class Usage(BaseModel):
    """What was billed. The counts do not overlap: `input_tokens` leaves out the cached ones."""

    model_config = ConfigDict(frozen=True)

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


class Reply(BaseModel):
    """`model` is the one that answered, which is the fallback when the one asked for was down."""

    model_config = ConfigDict(frozen=True)

    text: str
    model: str
    usage: Usage
