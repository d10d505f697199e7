"""What the SDK raises."""


class DatamillError(Exception):
    """The message names the cause and the next step."""


class Unreachable(DatamillError):
    """The server did not answer."""


class ApiError(DatamillError):
    """The server refused the request."""

    def __init__(self, status: int, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.status, self.detail, self.retry_after = status, detail, retry_after
