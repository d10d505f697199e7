"""Refusals that the store makes. Each message is written for the user."""


class NotFound(Exception):
    """It does not exist, or it is another user's: the two cannot be told apart."""

    def __init__(self, noun: str) -> None:
        super().__init__(f"There is no such {noun}. Check the id.")


class Conflict(Exception):
    """The request does not fit the present state of what it names."""


class Invalid(Exception):
    """The request can never succeed as it is written."""


class Overloaded(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class StorageDown(Exception):
    """The blob store cannot serve a request now."""
