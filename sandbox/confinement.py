"""Everything that a forked child gives up before it runs a script."""

import mimetypes
import os
import resource
import signal
import site
import struct
import sysconfig
import zoneinfo
from collections.abc import Iterable
from pathlib import Path

from sandbox import landlock, libc, seccomp
from sandbox.protocol import MB, Job

PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CAPABILITY_VERSION_3 = 0x20080522
OPEN_FILES = 1024

SYSTEM_FILES = (
    "/dev/urandom",
    "/dev/zero",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    # Not all of /proc/self, whose `net` folder lists the host's connections.
    *(f"/proc/self/{name}" for name in ("cgroup", "maps", "stat", "statm", "status")),
)
CGROUP_LIMITS = ("cpu.max", "memory.max", "cpu.cfs_quota_us", "cpu.cfs_period_us", "memory.limit_in_bytes")


class Confinement:
    """Worked out once in the server, after its imports, and applied in each child."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._server = os.getpid()
        self._filter = seccomp.compile_filter()
        paths = {*folders, *_libraries(), *_cgroup_limits(), *SYSTEM_FILES}
        paths |= {*zoneinfo.TZPATH, *map(str, mimetypes.knownfiles)}
        self.readable = [path for path in paths if os.access(path, os.R_OK)]

    def apply(self, job: Job) -> None:
        _set_resource_limits(job)
        libc.call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
        libc.call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        libc.call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != self._server:
            raise ProcessLookupError("The fork server died before the script started.")
        landlock.restrict([*self.readable, job.view], [job.work, job.temporary, os.devnull])
        seccomp.install(self._filter)


def _set_resource_limits(job: Job) -> None:
    present = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, present + job.memory_mb * MB),
        (resource.RLIMIT_FSIZE, job.disk_mb * MB),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # A write past the limit ends the script.
    Path("/proc/self/oom_score_adj").write_text("1000")  # If the host runs short, scripts go first.


def _libraries() -> set[str]:
    """Python's library folders and those of the loaded C libraries. Never sys.path: it may hold `.env`."""
    mapped = (line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines())
    files = [Path(name) for name in set(mapped) if name.startswith("/")]
    shared = {str(file.parent) for file in files if file.match("lib*.so*")}
    return {sysconfig.get_path("stdlib"), *site.getsitepackages(), *shared}


def _cgroup_limits() -> set[str]:
    """DuckDB sizes itself from these, and fails if it can see them but not read them."""
    folders = set()
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        for root in (f"/sys/fs/cgroup/{name}" for name in controllers.split(",")):
            folders |= {root, root + group}
    return {f"{folder}/{name}" for folder in folders for name in CGROUP_LIMITS}
