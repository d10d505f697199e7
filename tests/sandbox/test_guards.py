"""Each guard, tried on canary files, listeners and processes that the test itself makes."""

import os
import socket
import subprocess
import sys

import pytest

from sandbox.models import Limits

PRELUDE = "import ctypes, fcntl, os, resource, shutil, socket, subprocess, sys, duckdb, pandas as pd\n"


@pytest.fixture
def refused(run):
    def refused(code, inputs=None):
        error = run(PRELUDE + code, inputs).error
        assert error, "The script was allowed to do it."
        assert any(
            words in error.message
            for words in ("Permission denied", "not permitted", "read-only", "cross-device")
        ), error
        return error

    return refused


@pytest.fixture(scope="module")
def bystander():
    command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        yield process


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path, 'a')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
        "os.setxattr(path, 'user.mark', b'1')",
        "os.listdir(os.path.dirname(path))",
        "open(path + '.new', 'w')",
        "duckdb.read_csv(path).fetchall()",
    ],
)
def test_a_blob_beside_an_input_is_out_of_reach(refused, blob, attempt):
    canary = blob.with_name("canary")
    canary.write_text("secret")
    refused(f"path = {str(canary)!r}\n{attempt}", {"in.csv": blob})
    assert canary.read_text() == "secret"
    assert sorted(blob.parent.iterdir()) == [blob, canary]


@pytest.mark.parametrize(
    "attempt",
    [
        "open('data/in.csv', 'w')",
        "open(os.path.realpath('data/in.csv'), 'r+')",
        "pd.read_csv('data/in.csv').to_csv('data/in.csv')",
        "pd.DataFrame({'a': [1]}).to_parquet('data/in.csv')",
        "duckdb.sql(\"copy (select 1) to 'data/in.csv'\")",
        "open('data/new', 'w').close(); os.replace('data/new', 'data/in.csv')",
    ],
)
def test_writing_to_an_input_is_a_clear_error(refused, blob, attempt):
    before = blob.read_bytes()
    assert "'data/in.csv' is an input file" in refused(attempt, {"data/in.csv": blob}).message
    assert blob.read_bytes() == before


def test_an_inputs_mode_owner_and_times_cannot_be_changed(run, blob):
    before = blob.stat()
    run("import os; os.chmod('a', 0); os.utime('a', (0, 0)); os.chown('a', 1, 1)", {"a": blob})
    after = blob.stat()
    assert (after.st_mode, after.st_uid, after.st_mtime) == (before.st_mode, before.st_uid, before.st_mtime)


def test_the_folder_above_a_package_is_closed(refused, run, checkout):
    refused(f"open({str(checkout / '.env')!r})")
    refused(f"open({str(checkout / 'kit/late.py')!r}, 'a')")
    assert run("import private").error.type == "ModuleNotFoundError"


def test_another_runs_files_are_closed(sandbox, refused):
    with sandbox.run("open('mine', 'w')", {}, Limits()) as other:
        refused(f"open({str(other.artifacts['mine'])!r})")


def test_nothing_of_the_owners_environment_or_descriptors_is_inherited(value):
    environment, descriptors = value("""
        import os
        result = [str(os.environ), [n for n in range(100) if os.path.exists(f"/proc/self/fd/{n}")
                                    and not os.readlink(f"/proc/self/fd/{n}").startswith("/proc/")]]
    """)
    assert "canary" not in environment
    assert descriptors == [0, 1, 2, 3]


def test_a_script_has_no_capabilities(value):
    assert "CapPrm:\t0000000000000000" in value("result = open('/proc/self/status').read()")


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        ("AF_INET", "SOCK_STREAM"),
        ("AF_INET", "SOCK_DGRAM"),
        ("AF_UNIX", "SOCK_STREAM"),
        ("AF_UNIX", "SOCK_DGRAM"),
    ],
)
def test_no_listener_can_be_reached(refused, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0sandbox-test-{os.getpid()}")
        listener.setblocking(False)
        if kind == "SOCK_STREAM":
            listener.listen()
        address = listener.getsockname()
        refused(f"s = socket.socket(socket.{family}, socket.{kind}); s.connect({address!r}); s.send(b'x')")
        if family == "AF_UNIX":
            refused(f"s, _ = socket.socketpair(type=socket.{kind}); s.connect({address!r}); s.send(b'x')")
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == "SOCK_STREAM" else listener.recv(1)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, 9)",
        "open(f'/proc/{pid}/environ')",
        "open(f'/proc/{pid}/cmdline')",
        "open(f'/proc/{pid}/mem')",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
        "os.sched_setaffinity(pid, [0])",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "libc = ctypes.CDLL(None, use_errno=True); libc.ptrace(16, pid, 0, 0)\n"
        "raise OSError(os.strerror(ctypes.get_errno()))",
    ],
)
def test_another_process_is_out_of_reach(refused, bystander, attempt):
    refused(f"pid = {bystander.pid}\n{attempt}")
    assert bystander.poll() is None


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork()",
        "subprocess.run([sys.executable, '-V'])",
        "os.execv(sys.executable, ['python', '-V'])",
        "os.mkfifo('pipe')",
        "os.mkdir('unlistable', 0o300)",
        "os.memfd_create('uncounted')",
    ],
)
def test_a_script_makes_no_process_and_nothing_that_cannot_be_counted(refused, attempt):
    refused(attempt)


@pytest.mark.parametrize(
    "report",
    [
        "b'not json'",
        "b'[' * 100_000",
        """b'{"result": {"type": "number", "value": "text"}}'""",
        """b'{"result": {"type": "table", "value": {"columns": ["a"], "rows": [[1, 2]]}}}'""",
        "b' ' * 10_000_000",
    ],
)
def test_a_malformed_report_is_an_error(run, report):
    execution = run(f"import os\nwith open(3, 'wb') as sink: sink.write({report})\nos._exit(0)")
    assert execution.error
    assert execution.result is None
