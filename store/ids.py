"""Ids that sort by creation time, so that indexes stay compact and lists page by id alone."""

import secrets
import time
from uuid import UUID


def new_id() -> UUID:
    """A version 7 UUID, with the fraction of the millisecond in its first 12 free bits (RFC 9562)."""
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    clock = milliseconds << 16 | 7 << 12 | rest * 4096 // 1_000_000
    return UUID(int=clock << 64 | 2 << 62 | secrets.randbits(62))
