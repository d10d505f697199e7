class EmbeddedError(Exception):
    """The embedded stack cannot go on. The message is written for the user."""


class HomeInUse(EmbeddedError):
    """Another process runs the stack from this home."""


class InstallFailed(EmbeddedError):
    """Postgres and Redis could not be installed."""


class ChildFailed(EmbeddedError):
    """A supervised process ended when it should not have, or never became ready."""
