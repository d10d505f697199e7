"""Sign-in, API keys and workspaces."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from datamill.models.base import Label, Request, Resource
from datamill.models.runs import Budget

Email = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_lower=True, max_length=254, pattern=r"^\s*[^@\s\x00]+@[^@\s\x00]+\s*$"
    ),
]


class Login(Request):
    email: Email
    password: str = Field(max_length=1024)


class Signup(Login):
    password: str = Field(min_length=8, max_length=1024)


class Refresh(Request):
    refresh_token: Label


class Link(Request):
    token: Label


class Account(Resource):
    """Who is signed in, and what their runs may choose. `model_problem` says why none can use a model."""

    email: str
    models: list[str]
    model_problem: str | None
    budget: Budget


class Tokens(Resource):
    access_token: str
    refresh_token: str
    token_type: Literal["bearer"] = "bearer"
    expires_in: int


class Ticket(Resource):
    ticket: str
    expires_in: int


class Named(Request):
    name: Label


class ApiKey(Resource):
    id: UUID
    name: str
    created_at: datetime


class NewApiKey(ApiKey):
    key: str


class Workspace(Resource):
    id: UUID
    name: str
    is_default: bool
    created_at: datetime
