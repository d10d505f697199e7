"""Addresses that are told when a run ends or needs a person."""

from datetime import datetime
from uuid import UUID

from pydantic import Field, HttpUrl, field_validator

from datamill.models.base import Request, Resource


class AddWebhook(Request):
    url: HttpUrl
    workspace_id: UUID | None = None

    @field_validator("url")
    @classmethod
    def _without_credentials(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password:
            raise ValueError("leave the user and password out; each message is signed instead")
        return url


class Webhook(Resource):
    id: UUID
    workspace_id: UUID
    url: str
    created_at: datetime


class NewWebhook(Webhook):
    secret: str = Field(description="It signs each message, as Standard Webhooks lays down. Shown once.")


class Delivery(Resource):
    """`due_at` is the time of the next try, and null once it has been `delivered` or given up."""

    id: UUID
    run_id: UUID
    seq: int
    attempts: int
    delivered: bool
    outcome: str | None
    due_at: datetime | None
