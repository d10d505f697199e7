"""Landlock: which files a process may open."""

import os
import stat
import struct
from collections.abc import Iterable

from sandbox import libc
from sandbox.support import LANDLOCK_CREATE_RULESET, landlock_version

ADD_RULE, RESTRICT_SELF = 445, 446
PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_FILE, REFER, TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
READ = READ_FILE | READ_DIR
WRITE = READ | WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | REFER | TRUNCATE
FOR_FILES = READ_FILE | WRITE_FILE | TRUNCATE


def restrict(readable: Iterable[str], writable: Iterable[str]) -> None:
    """Deny this process every path but these and what is beneath them. Missing paths are skipped."""
    version = landlock_version()
    known = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    # Seccomp denies these too: TCP, and abstract sockets and signals that leave the process.
    network = 0b11 if version >= 4 else 0
    scopes = 0b11 if version >= 6 else 0
    handled = struct.pack("QQQ", known, network, scopes)
    ruleset = libc.call("syscall", LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
    for path in readable:
        _allow(ruleset, path, READ)
    for path in writable:
        _allow(ruleset, path, WRITE & known)
    libc.call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, access: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except (FileNotFoundError, PermissionError):
        return
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        access &= FOR_FILES
    libc.call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", access, target), 0)
    if not path.startswith("/proc/"):  # An entry of /proc keeps its inode, and so its rule, only while open.
        os.close(target)
