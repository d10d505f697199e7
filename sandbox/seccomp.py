"""Seccomp: which system calls a script may make. Whatever is not listed fails with EPERM."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import termios
from collections.abc import Iterator

import pyseccomp
from pyseccomp import EQ, MASKED_EQ, Arg

from sandbox import libc

ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close dup dup2 dup3
    sendfile ftruncate fsync fdatasync flock fadvise64 readahead pipe pipe2 eventfd2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir rename renameat unlink unlinkat rmdir
    brk mmap mremap munmap mprotect madvise msync membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq sched_yield getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom getsockname shutdown
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid
    getrandom getrlimit getrusage times uname sysinfo sched_get_priority_min sched_get_priority_max
"""
# Landlock does not guard modes, owners or times. These succeed and do nothing, so shutil.copy2 works.
IGNORED = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat umask"
# Callers of these fall back to a call that can be inspected, or do without.
ABSENT = "clone3 openat2 close_range copy_file_range"
UNSUPPORTED = "fallocate listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"

# Left out: F_SETOWN and leases, which signal other processes, and F_SETPIPE_SZ, which takes memory.
FCNTLS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"
IOCTLS = "FIOCLEX FIONCLEX FIONBIO FIONREAD TCGETS TIOCGWINSZ"

THREAD = 0x100 | 0x400 | 0x10000  # CLONE_VM, CLONE_FILES, CLONE_THREAD
NAMESPACES = 0x7E020000
PR_SET_NAME, PR_GET_NAME, PR_SET_SECCOMP, MODE_FILTER = 15, 16, 22, 2
OWN_PID = 0x7EADBEEF  # stands for the script's pid until it is known
INSTRUCTION_BYTES = 8


def compile_filter() -> bytes:
    """The BPF program. Compiling is slow, so the server does it once for all scripts."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for action, names in (
        (pyseccomp.ALLOW, ALLOWED),
        (pyseccomp.ERRNO(0), IGNORED),
        (pyseccomp.ERRNO(errno.ENOSYS), ABSENT),
        (pyseccomp.ERRNO(errno.EOPNOTSUPP), UNSUPPORTED),
    ):
        for name in filter(_exists, names.split()):
            rules.add_rule(action, name)
    for name, *conditions in _allowed_with_conditions():
        if _exists(name):
            rules.add_rule(pyseccomp.ALLOW, name, *conditions)
    reading, writing = os.pipe()  # A program has at most 32 kB, which a pipe holds.
    with os.fdopen(reading, "rb") as program:
        with os.fdopen(writing, "wb") as sink:
            rules.export_bpf(sink)
        return program.read()


def install(program: bytes) -> None:
    program = program.replace(struct.pack("I", OWN_PID), struct.pack("I", os.getpid()))
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // INSTRUCTION_BYTES, ctypes.addressof(instructions))
    libc.call("prctl", PR_SET_SECCOMP, MODE_FILTER, header, 0, 0)


def _exists(name: str) -> bool:
    """False for calls that this architecture lacks, such as `open` on arm64, or libseccomp does not know."""
    return bool(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0)


def _allowed_with_conditions() -> Iterator[tuple[str, *tuple[Arg, ...]]]:
    yield "clone", Arg(0, MASKED_EQ, THREAD | NAMESPACES, THREAD)
    # asyncio needs a pair. A datagram one could send to any socket by its name.
    yield "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before ABI 3, Landlock lets O_RDONLY | O_TRUNC empty a read-only file.
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR)
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):  # A folder we cannot list would hide its disk use.
        yield name, Arg(mode, MASKED_EQ, 0o700, 0o700)
    yield "renameat2", Arg(4, MASKED_EQ, 0xFFFFFFFE, 0)  # plain, or RENAME_NOREPLACE
    for command in FCNTLS.split():
        yield "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}"))
    for request in IOCTLS.split():
        yield "ioctl", Arg(1, EQ, getattr(termios, request))
    for option in (PR_SET_NAME, PR_GET_NAME):
        yield "prctl", Arg(0, EQ, option)
    for name in ("kill", "tgkill", "sched_getaffinity"):
        yield name, Arg(0, EQ, OWN_PID)
    for name in ("prlimit64", "sched_getaffinity"):
        yield name, Arg(0, EQ, 0)
