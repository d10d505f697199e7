import os
import signal
import threading

import psutil
import pytest

from cli.embedded import process
from cli.embedded.process import Child, ChildFailed
from tests.cli.embedded.watching import eventually, family, running, signal_all

# The first sleep leaves the session and loses its parent, as a daemon does.
WITH_DAEMON = "(setsid sleep 600 & echo $!); sleep 600 & wait"
SUPERVISOR = """
    import pathlib, sys
    from cli.embedded.process import Child
    log = pathlib.Path(sys.argv[2])
    child = Child("shell", ["sh", "-c", sys.argv[1]], log=log)
    child.start(ready=log.read_text)
    print(child.pid)
    input()
"""


@pytest.fixture
def shell(tmp_path):
    """Start a shell script, and return once it has printed something."""
    children = []

    def start(script, **options):
        children.append(child := Child("shell", ["sh", "-c", script], log=tmp_path / "log", **options))
        child.start(ready=lambda: child.log.read_text().endswith("\n"))
        return child

    yield start
    for child in children:
        child.kill()


def test_a_child_has_its_own_session_and_only_the_given_environment(shell):
    child = shell('echo "$GIVEN-$HOME"; exec sleep 600', env={"GIVEN": "yes", "PATH": os.defpath})
    assert child.log.read_text() == "yes-\n"
    assert os.getsid(child.pid) == child.pid


def test_stop_sends_the_chosen_signal_even_to_a_frozen_child(shell):
    child = shell("trap 'exit 7' USR1; echo up; sleep 600 & wait", stop_signal=signal.SIGUSR1)
    child.signal(signal.SIGSTOP)
    eventually(lambda: psutil.Process(child.pid).status() == psutil.STATUS_STOPPED)
    child.stop(60)
    assert (child.alive, child.returncode) == (False, 7)


@pytest.mark.parametrize("end", [Child.kill, lambda child: child.stop(0.05)], ids=["kill", "stop"])
def test_a_stubborn_child_is_killed_with_all_its_descendants(shell, end):
    child = shell(f"trap '' TERM; {WITH_DAEMON}")
    processes = [*family(child.pid), psutil.Process(int(child.log.read_text()))]
    end(child)
    assert not running(processes)
    assert child.returncode == 128 + signal.SIGKILL


def test_a_child_that_crashed_leaves_nothing_and_starts_again(shell):
    child = shell(WITH_DAEMON)
    first, daemon = child.pid, psutil.Process(int(child.log.read_text()))
    os.kill(first, signal.SIGKILL)
    eventually(lambda: not child.alive)
    assert not running([daemon])
    child.signal(signal.SIGTERM)
    child.start()
    assert child.alive
    assert child.pid != first


def test_a_child_outlives_the_thread_that_started_it(tmp_path):
    child = Child("shell", ["sh", "-c", "trap 'exit 7' TERM; echo; sleep 600 & wait"], log=tmp_path / "log")
    thread = threading.Thread(target=child.start, args=[child.log.read_text])
    thread.start()
    thread.join()
    eventually(lambda: thread.native_id not in [task.id for task in psutil.Process().threads()])
    child.stop(60)
    assert child.returncode == 7


def test_a_child_that_dies_at_start_is_reported_with_what_this_start_logged(tmp_path):
    (log := tmp_path / "log").write_text("old news\n")
    with pytest.raises(ChildFailed, match=r"web ended with status 3\. The end of .*log:\nport taken$"):
        Child("web", ["sh", "-c", "echo port taken >&2; exit 3"], log=log).start(ready=lambda: False)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(ChildFailed, match=r"Cannot run .*absent: No such file"):
        Child("web", [tmp_path / "absent"], log=tmp_path / "log").start()


def test_a_child_that_is_never_ready_is_killed():
    child = Child("web", ["sleep", "600"])
    with pytest.raises(ChildFailed, match=r"not ready after 0\.05 seconds"):
        child.start(ready=lambda: False, timeout=0.05)
    assert not child.alive


def test_a_large_log_is_set_aside_at_start(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "LOG_ROTATION_BYTES", 3)
    for word in ("first", "second"):
        Child("echo", ["echo", word], log=tmp_path / "log").run()
    assert [(tmp_path / name).read_text() for name in ("log.old", "log")] == ["first\n", "second\n"]


@pytest.mark.parametrize("frozen", [False, True])
def test_children_stop_in_order_when_their_supervisor_is_killed(python, tmp_path, frozen):
    supervisor = python(SUPERVISOR, f"trap 'echo bye; exit' TERM; {WITH_DAEMON}", tmp_path / "log")
    supervisor.stdout.readline()
    descendants = family(supervisor.pid)[1:]
    if frozen:
        signal_all(descendants, signal.SIGSTOP)
    supervisor.kill()
    eventually(lambda: not running(descendants))
    assert (tmp_path / "log").read_text().endswith("bye\n")


def test_an_orphan_that_ignores_its_stop_signal_is_killed(python, tmp_path):
    supervisor = python(SUPERVISOR, f"trap '' TERM; {WITH_DAEMON}", tmp_path / "log")
    supervisor.stdout.readline()
    descendants = family(supervisor.pid)[1:]
    assert len(descendants) >= 3
    supervisor.kill()
    eventually(lambda: not running(descendants))
