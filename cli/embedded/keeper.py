"""The small process between a supervisor and each child: `keeper.py CHANNEL_FD STOP_SIGNAL PROGRAM ARG...`.

It adopts the child's orphans, so every process it signals is provably ours, and it ends only when all of
them have. Over the channel it sends the child's pid, then takes one byte for each signal to pass on and
echoes it. When the channel closes, the supervisor is dead, and the keeper stops the child itself. A
parent-death signal could not do that: it follows the parent's thread and does not wake a stopped process.

It runs without site-packages and imports little, because every start waits for it.
"""

import ctypes
import os
import select
import signal
import sys

ORPHAN_GRACE_SECONDS = 3
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36

prctl = ctypes.CDLL(None).prctl


def spawn(argv: list[str]) -> int:
    """Start the program in a session of its own, or exit with the reason why it cannot run."""
    failures, failure = os.pipe()
    if child := os.fork():
        os.close(failure)
        if os.read(failures, 1):  # A successful exec closes the pipe unwritten.
            os.waitpid(child, 0)
            sys.exit(127)
        return child
    try:
        os.setsid()
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    except OSError as error:
        print(f"Cannot run {argv[0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        os.write(failure, b"!")
        os._exit(127)


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(pid))
    family = [os.getpid()]
    for member in family:
        family += children.pop(member, [])
    return family[1:]


def send(child: int, number: int) -> None:
    """Signal the child. SIGCONT goes to its descendants too: it cannot stop in order while one is frozen."""
    for pid in descendants() if number == signal.SIGCONT else [child]:
        kill(pid, number)


def kill(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return


def relay(channel: int, child: int) -> bool:
    """Pass one signal on. False when the supervisor is gone."""
    try:
        request = os.read(channel, 1)
        if request:
            send(child, request[0])
            os.write(channel, request)
    except ConnectionError:
        return False
    return bool(request)


def watch(channel: int, wakeups: int, child: int, stop_signal: int) -> int:
    """Serve the supervisor until the child ends, and return the child's exit code."""
    sources = select.poll()
    sources.register(channel, select.POLLIN)
    sources.register(wakeups, select.POLLIN)
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        if pid:
            continue
        ready = dict(sources.poll())
        if wakeups in ready and signal.SIGALRM in os.read(wakeups, 256):
            send(child, signal.SIGKILL)
        if channel in ready and not relay(channel, child):
            sources.unregister(channel)
            send(child, stop_signal)
            send(child, signal.SIGCONT)
            signal.alarm(ORPHAN_GRACE_SECONDS)


def sweep() -> None:
    """Kill and reap whatever is left, including what was forked meanwhile."""
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for pid in descendants():
                    kill(pid, signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        return


def main(channel: int, stop_signal: int, argv: list[str]) -> int:
    os.set_inheritable(channel, False)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])  # The supervisor's mask is inherited.
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    prctl(PR_SET_PDEATHSIG, signal.SIGCONT)  # In case the keeper itself is frozen when its supervisor dies.
    wakeups, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    # A service manager signals every process at once; the keeper must outlast the child's orderly stop.
    for number in (signal.SIGCHLD, signal.SIGALRM, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    child = spawn(argv)
    try:
        os.write(channel, b"%d" % child)
        code = watch(channel, wakeups, child, stop_signal)
    finally:
        sweep()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
