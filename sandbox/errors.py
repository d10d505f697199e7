"""What the sandbox raises. A script's own failure is not raised: it is in the `Execution`."""


class SandboxUnavailable(Exception):
    """Scripts cannot be confined on this machine. The message gives the cause and the next step."""


class Cancelled(Exception):
    """The caller cancelled the run, and the script was killed."""
