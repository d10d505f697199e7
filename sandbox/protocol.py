"""What the owner, the fork server and a script's process say to each other.

A request is the time limit and five descriptors. The server never reads the job or the output, so nothing
of one run is in the memory that the next run inherits. On the request's control socket the server sends
the script's pid and later its exit code. The owner sends heartbeats there, and hangs up to kill the script.
"""

import struct
from typing import NamedTuple

MB = 1024 * 1024
READY = b"ready"
SECONDS = struct.Struct("d")
NUMBER = struct.Struct("i")
SCRIPT_NAME = "script.py"
REPORT_BYTES = 4 * MB


class Descriptors(NamedTuple):
    control: int
    job: int
    stdout: int
    stderr: int
    report: int


class Job(NamedTuple):
    code: str
    work: str
    view: str
    temporary: str
    memory_mb: int
    disk_mb: int
