"""Concurrency, cancelling, and the death of either side."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from glob import glob

import psutil
import pytest

from sandbox import Cancelled, Sandbox, SandboxUnavailable, selftest, support
from sandbox.models import Limits
from sandbox.scratch import Scratch
from tests.sandbox.conftest import wait_until

FOREVER = "import os, time\nopen(f'pid-{os.getpid()}', 'w')\ntime.sleep(1000)"
OWNER = f"""
import sys, threading
from pathlib import Path
from sandbox import Sandbox
from sandbox.models import Limits

sandbox = Sandbox(Path(sys.argv[1]))
starter = threading.Thread(target=sandbox.start)  # The server must outlive the thread that started it.
starter.start(); starter.join()
assert not {{"numpy", "pandas"}} & set(sys.modules)
for seconds in (4, 1000):
    with sandbox.run({FOREVER!r}, {{}}, Limits(seconds=seconds)) as execution:
        print(execution.limit, flush=True)
"""


def markers(scratch):
    """Path.glob fails on a folder that is removed while it looks."""
    return [scratch / name for name in glob("owner-*/run-*/work/pid-*", root_dir=scratch)]  # noqa: PTH207


def running_script(scratch):
    marker = wait_until(lambda: markers(scratch))[0]
    marker.unlink()
    return psutil.Process(int(marker.name.removeprefix("pid-")))


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_concurrent_runs_that_share_a_blob_stay_apart(run, blob):
    inputs = {f"{number}.csv": blob for number in range(8)}
    with ThreadPoolExecutor(8) as pool:
        executions = list(pool.map(lambda name: run(f"print(open({name!r}).name)", inputs), inputs))
    assert [(each.stdout, each.files_read) for each in executions] == [(f"{n}\n", [n]) for n in inputs]


def test_cancelling_kills_the_script_and_clears_its_folder(sandbox, scratch):
    scripts = []

    def cancelled():
        if markers(scratch):
            scripts.append(running_script(scratch))
        return bool(scripts)

    with pytest.raises(Cancelled), sandbox.run(FOREVER, {}, Limits(), cancelled):
        pass
    assert is_dead(scripts[0])
    assert not list(scratch.glob("owner-*/run-*"))


def test_a_dead_server_takes_its_scripts_along_and_is_replaced(run, value, scratch):
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(run, FOREVER)
        script = running_script(scratch)
        script.parent().kill()
        assert pending.result().error.type == "SandboxError"
    wait_until(lambda: is_dead(script))
    assert value("result = 1") == 1


def test_a_script_outlives_neither_a_frozen_owner_nor_a_killed_one(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", OWNER, tmp_path], stdout=subprocess.PIPE, text=True
    ) as owner:
        try:
            script = running_script(tmp_path)
            psutil.Process(owner.pid).suspend()
            wait_until(lambda: is_dead(script))
            psutil.Process(owner.pid).resume()
            assert owner.stdout.readline() == "time\n"
            script = running_script(tmp_path)
            server = script.parent()
            Scratch(tmp_path).close()
            assert list(tmp_path.glob("owner-*/run-*")), "A live owner's folder was cleared."
        finally:
            owner.kill()
    wait_until(lambda: is_dead(script) and is_dead(server))
    Scratch(tmp_path).close()
    assert not list(tmp_path.glob("owner-*"))


def test_a_script_is_paused_while_nobody_watches_it_and_then_goes_on(sandbox, scratch):
    def stall():
        if markers(scratch):
            script = running_script(scratch)
            wait_until(lambda: script.status() == psutil.STATUS_STOPPED)
            (next(scratch.glob("owner-*/run-*/work")) / "go").touch()
        return False

    code = FOREVER.replace("time.sleep(1000)", "while not os.path.exists('go'): time.sleep(0.01)")
    with sandbox.run(code, {}, Limits(), stall) as execution:
        assert execution.error is None


@pytest.mark.parametrize(("number", "step"), [(errno.ENOSYS, "Linux 5.13"), (errno.EOPNOTSUPP, "lsm=")])
def test_without_landlock_no_code_runs_and_the_next_step_is_named(monkeypatch, tmp_path, number, step):
    monkeypatch.setattr(support, "landlock_version", lambda: -number)
    sandbox = Sandbox(tmp_path)
    with pytest.raises(SandboxUnavailable, match=f"{step}.*docker compose up"):
        sandbox.start()
    with pytest.raises(SandboxUnavailable), sandbox.run("", {}, Limits()):
        pass


def test_the_self_test_fails_where_scripts_can_read_the_scratch_folder(sandbox, checkout):
    with pytest.raises(SandboxUnavailable, match="read a file outside its run"):
        selftest.check(sandbox.run, checkout / "kit")


def test_the_support_check_runs_alone_and_is_silent_here():
    done = subprocess.run([sys.executable, "-I", "-S", support.__file__], capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
