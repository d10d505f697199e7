"""Password hashes. Argon2 takes a core for a while, so it runs on real threads, off the event loop."""

import secrets
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from gevent.threadpool import ThreadPool

_HASHER = PasswordHasher()
THREADS = 2  # Each hash takes 64 MB.


@cache
def _threads() -> ThreadPool:
    return ThreadPool(THREADS)


def hash_password(password: str) -> str:
    return str(_threads().apply(_HASHER.hash, (password,)))


@cache
def _nobodys_hash() -> str:
    return hash_password(secrets.token_hex())


def _matches(stored: str, password: str) -> bool:
    try:
        return _HASHER.verify(stored, password)
    except VerifyMismatchError:
        return False


def password_matches(stored: str | None, password: str) -> bool:
    """Takes as long without a stored hash, so that timing does not show which accounts exist."""
    return bool(_threads().apply(_matches, (stored or _nobodys_hash(), password)))
