"""What all wire models share."""

from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

Item = TypeVar("Item")


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text may not hold a NUL character")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("text may not be blank")
    return text


_CHECKS = AfterValidator(_storable), AfterValidator(_not_blank)
Label = Annotated[str, Field(max_length=200), *_CHECKS]
Prose = Annotated[str, Field(max_length=20_000), *_CHECKS]
Code = Annotated[str, Field(max_length=500_000), *_CHECKS]


def faults(error: ValidationError) -> str:
    """Names the first few wrong fields, and never repeats their values, which may be passwords."""
    found = error.errors(include_input=False)[:5]
    return "; ".join(
        f"{'.'.join(map(str, each['loc']))[:100] or 'body'}: {each['msg'][:300]}" for each in found
    )


class Request(BaseModel):
    """What a client sends. An unknown field is refused, so that a misspelt one is never ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Resource(BaseModel):
    """What the server sends. An unknown field is passed over, so that a newer server can add one."""

    model_config = ConfigDict(defer_build=True)


class Page(Resource, Generic[Item]):
    """Part of a list. Pass `next` as `?cursor=` for the part that follows."""

    items: list[Item]
    next: str | None = None


class Problem(Resource):
    """An error, as RFC 9457 lays it out."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
