"""Whether this machine can confine scripts. Runs on any python3, before anything is installed."""

import ctypes
import errno
import os
import sys

COMPOSE = "run Datamill in containers with `docker compose up`"
LANDLOCK_CREATE_RULESET = 444  # the same number on every architecture


def landlock_version() -> int:
    """The kernel's Landlock ABI version, or minus the error number."""
    libc = ctypes.CDLL(None, use_errno=True)
    version = int(libc.syscall(LANDLOCK_CREATE_RULESET, None, ctypes.c_size_t(0), 1))
    return version if version > 0 else -ctypes.get_errno()


def problem() -> "str | None":
    """Why scripts cannot be confined here and what to do about it, or None if they can."""
    if sys.platform != "linux":
        return f"Datamill's sandbox needs Linux, and this is {sys.platform}. Use WSL2, or {COMPOSE}."
    version = landlock_version()
    if version == -errno.EOPNOTSUPP:
        return (
            "Datamill's sandbox needs Landlock, which this kernel has switched off. Add `landlock` to the "
            f"`lsm=` boot parameter and reboot, or {COMPOSE} on a host that has it."
        )
    if version < 0:
        return (
            f"Datamill's sandbox needs Landlock, which is missing here ({os.strerror(-version)}). Use Linux "
            f"5.13 or later (in a container, Docker 23 or later), or {COMPOSE} on a host that has it."
        )
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return (
            "Datamill's sandbox needs libseccomp. Install it (`apt install libseccomp2` or "
            f"`dnf install libseccomp`), or {COMPOSE}."
        )
    return None


if __name__ == "__main__":
    sys.exit(problem())
