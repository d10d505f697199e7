"""Where the Postgres and Redis programs live: installed once, shared by all of a user's homes."""

import fcntl
import os
import shutil
import sys
from pathlib import Path

from cli.embedded.errors import InstallFailed

POSTGRES_MAJOR = "18"
REDIS_MAJOR = "8"


def install() -> Path:
    """Return the prefix whose bin/ holds the programs, installing them if this is their first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not cache.is_absolute():  # The XDG specification says to ignore a relative path.
        cache = Path.home() / ".cache"
    prefix = cache.resolve() / "datamill" / f"postgres-{POSTGRES_MAJOR}-redis-{REDIS_MAJOR}"
    if set(str(prefix)) & set('"$`\\'):  # initdb passes its own path to a shell, inside double quotes.
        raise InstallFailed(
            f'Postgres cannot run from {prefix}, because the path holds one of " $ ` \\. '
            "Set XDG_CACHE_HOME to another folder."
        )
    try:
        if not _is_installed(prefix):
            _install_in_turn(prefix)
    except OSError as error:
        raise InstallFailed(
            f"Cannot install Postgres and Redis in {prefix}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a writable folder with 500 MB free."
        ) from error
    return prefix


def _is_installed(prefix: Path) -> bool:
    """The receipt is written last. It names the prefix, because the programs break when they are moved."""
    receipt = prefix / "installed"
    return receipt.exists() and receipt.read_bytes() == bytes(prefix)


def _install_in_turn(prefix: Path) -> None:
    prefix.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("a") as turn:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another Datamill to install Postgres and Redis...", file=sys.stderr)
            fcntl.flock(turn, fcntl.LOCK_EX)
        if not _is_installed(prefix):
            _install_afresh(prefix)


def _install_afresh(prefix: Path) -> None:
    from cli.embedded.download import download  # Loading rattler would slow every later start.

    print(f"Installing Postgres {POSTGRES_MAJOR} and Redis {REDIS_MAJOR}, once, in {prefix}", file=sys.stderr)
    if prefix.exists():
        shutil.rmtree(prefix)
    scratch = prefix / "downloads"
    download([f"postgresql {POSTGRES_MAJOR}.*", f"redis-server {REDIS_MAJOR}.*"], prefix, scratch)
    shutil.rmtree(scratch)
    (prefix / "installed").write_bytes(bytes(prefix))
