"""What an honest script can do, and what is reported of it."""

import gzip
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from sandbox.models import Declared, Limits


def test_a_script_reads_its_inputs_prints_and_declares_a_result(run, blob):
    execution = run(
        """
        import sys, pandas as pd
        result = pd.read_csv("2024/q1/my report.csv")["amount"].sum()
        print("Größe"); print("note", file=sys.stderr)
        """,
        {"2024/q1/my report.csv": blob, ".readings/same blob.csv": blob},
    )
    assert (execution.stdout, execution.stderr, execution.error) == ("Größe\n", "note\n", None)
    assert execution.result == Declared(type="number", value=6)
    assert execution.files_read == ["2024/q1/my report.csv"]
    assert execution.artifacts == {}


def test_files_opened_by_c_code_are_noted_and_files_only_listed_are_not(run, blob, tmp_path):
    table = pd.read_csv(blob)
    table.to_parquet(tmp_path / "p")
    table.to_excel(tmp_path / "x.xlsx", index=False)
    with closing(sqlite3.connect(tmp_path / "s")) as database:
        database.execute("pragma journal_mode=wal")
        table.to_sql("t", database)
    with duckdb.connect(tmp_path / "d") as database:
        database.execute("create table t as select 6 as amount")
    read = {"a.csv": blob, "b.parquet": tmp_path / "p", "c.xlsx": tmp_path / "x.xlsx"}
    read |= {"d?.sqlite": tmp_path / "s", "e.duckdb": tmp_path / "d"}
    execution = run(
        """
        import duckdb, os, sqlite3, pyarrow.parquet, python_calamine
        [os.stat(name) for name in os.listdir()]
        result = [
            duckdb.sql("select sum(amount) from 'a.csv'").fetchall()[0][0],
            pyarrow.parquet.read_table("b.parquet").to_pandas().amount.sum(),
            len(python_calamine.load_workbook("c.xlsx").get_sheet_by_index(0).to_python()),
            sqlite3.connect("d?.sqlite").execute("select sum(amount) from t").fetchall()[0][0],
            duckdb.connect("e.duckdb").sql("from t").fetchall()[0][0],
        ]
        """,
        read | {"unread.csv": blob},
    )
    assert execution.error is None
    assert execution.result.value == [6, 6, 4, 6, 6]
    assert execution.files_read == list(read)


def test_scipy_and_scikit_learn_work(value):
    assert value("""
        from scipy import stats
        from sklearn.cluster import KMeans
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import cross_val_score
        x, y = [[0], [1], [2], [10], [11], [12]] * 2, [0, 0, 0, 1, 1, 1] * 2
        forest = RandomForestClassifier(5, n_jobs=2, random_state=0)
        result = [
            stats.norm.cdf(0),
            sorted(KMeans(2, random_state=0).fit(x).cluster_centers_.ravel()),
            cross_val_score(forest, x, y, cv=2, n_jobs=-1).mean(),
        ]
    """) == [0.5, [1, 11], 1]


def test_time_zones_threads_asyncio_temporary_files_and_workbooks_work(value, blob):
    assert value(
        """
        import asyncio, concurrent.futures, os, shutil, tempfile, duckdb, pandas as pd
        with tempfile.TemporaryDirectory() as folder:
            pd.read_csv("in.csv").to_excel(f"{folder}/t.xlsx")
            shutil.move(f"{folder}/t.xlsx", "t.xlsx")
        shutil.copy2("in.csv", "copy.csv")
        result = [
            pd.Timestamp("2024-07-01", tz="UTC").tz_convert("Europe/Berlin"),
            duckdb.execute("select hour(timezone('Asia/Tokyo', timestamptz '2024-07-01'))").fetchone(),
            sum(concurrent.futures.ThreadPoolExecutor(4).map(abs, [-1, -2])),
            asyncio.run(asyncio.to_thread(int, "7")),
            len(pd.read_excel("t.xlsx")),
            sorted(os.listdir(os.path.dirname(__file__))),
        ]
        """,
        {"in.csv": blob},
    ) == ["2024-07-01T02:00:00+02:00", [9], 3, 7, 3, ["copy.csv", "in.csv", "t.xlsx"]]


def test_a_named_package_is_preloaded_and_its_other_modules_can_be_imported(value):
    assert value("""
        import os, kit.late
        result = [kit.preload.LOADED_BY == os.getppid(), kit.late.ANSWER]
    """) == [True, 42]


def test_runs_share_no_state_and_no_random_numbers(value):
    code = """
        import random, numpy as np
        result = [hasattr(np, "mark"), random.random(), np.random.rand()]
        np.mark = 1
    """
    first, second = value(code), value(code)
    assert not second[0]
    assert first[1] != second[1]
    assert first[2] != second[2]


def test_artifacts_are_whole_even_if_left_open_and_last_as_long_as_the_block(sandbox):
    code = """
import gzip, os, tempfile
os.makedirs("out/deep")
text = open("out/deep/a.txt", "w"); text.write("kept")
packed = gzip.open("b.gz", "wt"); packed.write("packed")
os.close(os.open(b"odd\\xff", os.O_CREAT | os.O_WRONLY, 0))
tempfile.mkstemp()
"""
    with sandbox.run(code, {}, Limits()) as execution:
        assert list(execution.artifacts) == ["b.gz", "odd\\xff", "out/deep/a.txt"]
        assert execution.artifacts["out/deep/a.txt"].read_text() == "kept"
        assert gzip.decompress(execution.artifacts["b.gz"].read_bytes()) == b"packed"
    assert not execution.artifacts["b.gz"].exists()


def test_charts_shown_or_left_open_are_saved_once(sandbox):
    code = """
import matplotlib.pyplot as plt
plt.plot([1, 2]); plt.title("Größe $x^2$", family="serif"); plt.show()
plt.plot([2, 1]); plt.show(); plt.savefig("after show.svg")
plt.plot([3, 1]); plt.close()
plt.figure()
plt.figure(); plt.bar(["a"], [1])
"""
    with sandbox.run(code, {}, Limits()) as execution:
        assert (execution.error, execution.stderr) == (None, "")
        assert list(execution.artifacts) == ["after show.svg", "figure-1.png", "figure-2.png"]
        assert execution.artifacts["figure-1.png"].read_bytes().startswith(b"\x89PNG")
        assert "line2d" in execution.artifacts["after show.svg"].read_text()


def test_a_traceback_has_the_scripts_lines_one_library_frame_and_no_host_path(run, scratch):
    error = run("""
        import os, pandas as pd
        def load():
            return pd.read_csv(os.path.abspath("missing.csv"))
        load()
    """).error
    assert error.type == "FileNotFoundError"
    assert error.message.endswith(": 'missing.csv'")
    assert 'File "script.py", line 4, in load\n    return pd.read_csv(' in error.traceback
    assert error.traceback.count('File "') == 3
    assert 'File "pandas/' in error.traceback
    assert not any(path in error.traceback for path in (sys.prefix, str(scratch), 'File "/'))


def test_a_syntax_error_quotes_the_line_even_beside_an_input_of_the_scripts_name(run, blob):
    execution = run("x = 1\nif x = 2: pass\n", {"script.py": blob})
    assert execution.error.type == "SyntaxError"
    assert "if x = 2" in execution.error.traceback
    assert execution.files_read == []


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("sys.exit(3)", "status 3"),
        ("sys.exit('no rows')", "no rows"),
        ("os._exit(0)", "no report"),
        ("ctypes.string_at(0)", "SIGSEGV"),
        ("os.abort()", "SIGABRT"),
        ("input()", "EOF"),
    ],
)
def test_a_bad_ending_is_named_and_earlier_output_is_kept(run, ending, message):
    execution = run(f"import ctypes, os, sys\nprint('so far', end='')\nresult = 1\n{ending}")
    assert message in execution.error.message
    assert (execution.stdout, execution.result, execution.limit) == ("so far", None, None)


def test_exiting_with_zero_is_a_success(value):
    assert value("import sys\nresult = 5\nsys.exit(0)") == 5


def test_text_never_holds_nul_or_a_lone_surrogate(run):
    execution = run(r"import os; os.write(1, b'\0\xff'); result = {'\0': '\ud800'}")
    assert execution.stdout == "\ufffd\ufffd"
    assert execution.result.value["rows"] == [["\ufffd", "\ufffd"]]
    assert run(r"raise ValueError('\0\udc80')").error.message == "\ufffd\ufffd"


@pytest.mark.parametrize(
    "name", ["", "../up", "/absolute", "a//b", "a/./b", "nul\0", "x" * 256, "file/below"]
)
def test_a_bad_input_name_is_refused(run, blob, name):
    with pytest.raises(ValueError, match="input"):
        run("", {"file": blob, name: blob})


def test_many_inputs_do_not_count_as_the_scripts_files(run, blob):
    inputs = {f"{number % 50}/{number}.csv": blob for number in range(10_000)}
    execution = run("open('7/9957.csv').read(); open('7/new', 'w')", inputs, files=1)
    assert (execution.error, execution.files_read, list(execution.artifacts)) == (
        None,
        ["7/9957.csv"],
        ["7/new"],
    )


def test_an_input_may_be_on_another_file_system(run, scratch):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == scratch.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.NamedTemporaryFile(dir="/dev/shm", buffering=0) as file:
        file.write(b"far")
        execution = run("result = open('a').read()", {"a": Path(file.name), "b": Path(file.name)})
    assert (execution.result.value, execution.files_read) == ("far", ["a"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can read another user's private file")
def test_root_can_pass_on_another_users_private_file(value, blob):
    blob.chmod(0o600)
    os.chown(blob, 12345, 12345)
    assert value("result = open('a').read(4)", {"a": blob}) == "kind"
