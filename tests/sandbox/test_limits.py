import pytest

WAIT = "\nimport time; time.sleep(100)"


def test_the_time_limit_is_named_and_output_is_kept(run):
    execution = run("print('so far')\nwhile True: pass", seconds=1)
    assert (execution.limit, execution.stdout) == ("time", "so far\n")
    assert "1 seconds" in execution.error.message


@pytest.mark.parametrize(
    "code",
    [
        "bytearray(10**9)",
        "import numpy; numpy.ones(10**9)",
        "rows = []\nwhile True: rows.append([0] * 20)",
        "import pyarrow; pyarrow.allocate_buffer(10**9)",
        "import duckdb; duckdb.execute('select list(range) from range(1e9::int)').fetchall()",
    ],
)
def test_the_memory_limit_is_named(run, code):
    execution = run(code, memory_mb=100)
    assert execution.limit == "memory", execution
    assert "100 MB" in execution.error.message


def test_memory_below_the_limit_can_be_used(value):
    assert value("result = len(bytearray(90 * 2**20))", memory_mb=100) == 90 * 2**20


def test_a_script_cannot_raise_its_own_limits(run):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))").error.type == "ValueError"


def test_the_output_limit_covers_both_streams(run):
    execution = run("import sys\nwhile True: print('a'); print('b', file=sys.stderr)", output_bytes=5000)
    assert execution.limit == "output"
    assert len(execution.stdout) + len(execution.stderr) == 5000
    assert "5,000 bytes" in execution.error.message
    assert run("print('a' * 4999)", output_bytes=5000).error is None


@pytest.mark.parametrize(
    "code",
    [
        "open('big', 'wb').write(bytes(3_000_000))",
        "for n in range(3): open(str(n), 'wb').write(bytes(1_000_000))",
        "for n in range(3): open(str(n), 'wb').write(bytes(1_000_000))" + WAIT,
        "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(3)]\n"
        "for file in files: file.write(bytes(1_000_000))" + WAIT,
    ],
)
def test_the_disk_limit_covers_all_files_even_nameless_ones(run, code):
    execution = run(code, disk_mb=2)
    assert (execution.limit, execution.artifacts) == ("disk", {})
    assert "2 MB" in execution.error.message


def test_the_file_limit_is_exact(run):
    assert len(run("for n in range(10): open(str(n), 'w')", files=10).artifacts) == 10
    assert run("for n in range(11): open(str(n), 'w')", files=10).limit == "files"


def test_folders_nested_without_end_are_stopped_and_removed(run, scratch):
    assert run("import os\nwhile True: os.mkdir('a'); os.chdir('a')", files=10**6).limit == "files"
    assert not list(scratch.glob("owner-*/run-*"))


def test_the_thread_limit_is_named(run):
    code = (
        "import threading, time\nfor _ in range(20): threading.Thread(target=time.sleep, args=[100]).start()"
    )
    assert run(code, threads=10).limit == "threads"
