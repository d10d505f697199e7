"""The two ways a model call ends without a reply: it failed, or it should be made again later."""

from llm.messages import Usage


class ModelError(Exception):
    """Sending the same prompt again will not help. `usage` is what the failed call was billed."""

    code = "model_error"

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class NotConfigured(ModelError):
    code = "no_model"


class NoPrice(ModelError):
    code = "no_price"


class BadKey(ModelError):
    code = "bad_key"


class NoCredit(ModelError):
    code = "no_credit"


class UnknownModel(ModelError):
    code = "unknown_model"


class BadRequest(ModelError):
    code = "bad_request"


class PromptTooLong(ModelError):
    code = "prompt_too_long"


class Refused(ModelError):
    code = "refused"


class Truncated(ModelError):
    code = "truncated"


class Malformed(ModelError):
    code = "malformed"


class TimedOut(ModelError):
    code = "timeout"


class RetryLater(Exception):
    """The call should be made again in `seconds`, too long to hold a worker for. Nothing was billed."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds
