import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from documents import limits, load_table, load_text, loading, readers
from documents.bundle import BadBundle, Bundle
from documents.content import Content, Grid, Member
from documents.models import Page, Word
from tests.documents.tables import cache, described, plain, rendered, write

pytestmark = pytest.mark.usefixtures("folder")
MESSY = (
    "Report\n\nname;n;day;pay\nAnn;1.500;01/02/2024;5\nBob;2.500;02/02/2024;\nTotal;4.000;;5\n\nSource: us\n"
)


@pytest.mark.parametrize(
    "options",
    [{}, {"decimal": ",", "dayfirst": True}, {"part": "totals", "decimal": ","}, {"part": "notes"}],
)
def test_a_cached_table_equals_a_fresh_one_and_needs_no_file(options):
    fresh = load_table(write("t.csv", MESSY), **options)
    cache("t.csv")
    Path("t.csv").unlink()
    pd.testing.assert_frame_equal(load_table("t.csv", **options), fresh)
    assert len(fresh)


def test_a_bundle_of_another_version_is_passed_over(monkeypatch):
    cache(write("t.csv", "a,b\n1,2\n"))
    write("t.csv", "a,b\n3,4\n")
    assert load_table("./t.csv").a[0] == 1
    monkeypatch.setattr(loading, "VERSION", -1)
    assert load_table("t.csv").a[0] == 3


def test_a_cached_frame_is_ordinary_and_writable():
    cache(write("t.csv", "s,i,f,b,d\nx,1,1.5,true,2024-01-31\n"))
    frame = load_table("t.csv")
    assert list(map(str, frame.dtypes)) == ["str", "int64", "float64", "bool", "datetime64[us]"]
    frame.loc[0] = changed = ["y", 2, 2.5, False, pd.Timestamp("2025-01-01")]
    assert plain(frame)[1] == changed
    assert load_table("t.csv").i[0] == 1


def test_rows_are_paged_as_json_without_pandas():
    lines = "".join(
        f"{row},2024-01-31 11:00+01:00,{'inf' if row == 70_000 else 1.5}\n" for row in range(70_002)
    )
    cache(write("t.csv", "n,at,x\n" + lines))
    script = """
import json, sys
import documents, documents.models
from documents.bundle import Bundle
with Bundle(".readings/t.csv") as bundle:
    bundle.description.render("t.csv")
    assert not {"pandas", "numpy", "pyarrow"} & set(sys.modules)
    print(json.dumps(bundle.rows(0, 70_000, 5)))
assert "pandas" not in sys.modules
"""
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert rows == [[70_000, "2024-01-31T10:00:00Z", None], [70_001, "2024-01-31T10:00:00Z", 1.5]]


def test_preloading_starts_no_thread():
    script = "import os, documents.preload; print(len(os.listdir('/proc/self/task')))"
    quiet = {
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "JE_ARROW_MALLOC_CONF": "background_thread:false",
    }
    assert subprocess.check_output([sys.executable, "-c", script], env=quiet) == b"1\n"


def test_a_bundle_carries_pages_words_tables_and_members(monkeypatch):
    word = Word(text="One", x0=1, y0=2, x1=3, y1=4)
    content = Content(
        "pdf",
        pages=[Page(number=1, text="One"), Page(number=2, text="", method="unreadable", reason="a scan")],
        words={1: [word]},
        tables=[Grid.from_rows([["item", "sum"], ["tea", "1.234,50 €"]], page=1)],
        members=[Member("in/a.txt", lambda: io.BytesIO(b"inner"))],
    )
    monkeypatch.setattr(readers, "reader", lambda module: lambda path: content)
    with Bundle(cache(write("t.md", "x"))) as bundle:
        assert bundle.pages(1) == content.pages[1:]
        assert (bundle.words(1), bundle.words(2)) == ([word], [])
        assert bundle.rows(0, 0, 9) == [["tea", 1234.5]]
        assert bundle.open_member("in/a.txt").read() == b"inner"
        assert "Unread page 2: a scan" in bundle.description.render("t.md")
    assert load_text("t.md") == "One\n\n[Page 2 could not be read: a scan]"
    with pytest.raises(ValueError, match="no page 3"):
        load_text("t.md", 3)


@pytest.mark.parametrize(
    ("description", "compression"),
    [
        ('{"format": "csv", "pages": 1000000000}', zipfile.ZIP_STORED),
        ('{"format": 5}', zipfile.ZIP_STORED),
        ('{"format": "csv"}' + " " * 10_000, zipfile.ZIP_DEFLATED),
    ],
    ids=["overstated", "invalid", "compressed"],
)
def test_a_bundle_that_no_reader_would_write_is_rejected(description, compression):
    with zipfile.ZipFile("b", "w", compression) as archive:
        archive.writestr("description", description)
    with pytest.raises(BadBundle):
        Bundle("b")


def test_a_compressed_table_is_rejected():
    table, stream = pa.table({"a": [1]}), io.BytesIO()
    with pa.ipc.new_stream(
        stream, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
    ) as writer:
        writer.write_table(table)
    with zipfile.ZipFile("b", "w") as archive:
        archive.writestr("description", '{"format": "csv", "table_count": 1}')
        archive.writestr("data/0", stream.getvalue())
    with Bundle("b") as bundle, pytest.raises(BadBundle, match="compressed"):
        bundle.rows(0, 0, 1)


def test_a_damaged_table_is_rejected():
    path = cache(write("t.csv", "a,b\nzzzz,1\n"))
    path.write_bytes(path.read_bytes().replace(b"zzzz\0", b"\xff\xff\xff\xff\0"))
    with Bundle(path) as bundle, pytest.raises(BadBundle):
        bundle.rows(0, 0, 1)


def test_a_description_ignores_the_name_and_files_alike_share_a_shape():
    first = described(write("a.csv", "k,n\nx,1\n"))
    assert first == described(write("b.csv", "k,n\nx,1\n"))
    assert first.shape == described(write("c.csv", "Title\n\nk,n\ny,2\nz,3\n")).shape
    assert first.shape != described(write("d.csv", "k,m\nx,1\n")).shape
    assert first.render('a "b".csv').splitlines()[1:] == [
        'load_table("a \\"b\\".csv"): 1 row',
        '- "k" text',
        '- "n" int',
        "All rows:",
        "x|1",
    ]


@pytest.mark.parametrize(
    "text",
    [
        ",".join(f"c{n}" for n in range(1200)) + "\n" + ",".join(["x" * 90] * 1200),
        "".join(f"Table {n}\nk,n\nx,1\ny,2\n\n" for n in range(100)),
        "k,n\n" + f"{'x' * 200_000},1\n" * 2 + f"\n{'A note. ' * 200}\n" * 300,
    ],
    ids=["wide", "many tables", "long cells and notes"],
)
def test_a_description_is_bounded_and_everything_still_loads(text):
    cache(write("t.csv", text))
    assert len(rendered("t.csv")) < 20_000
    assert len(load_table("t.csv", described("t.csv").table_count - 1)) in (1, 2)


def test_a_data_dictionary_is_shown_whole():
    lines = [f"field_{n}|What field number {n} means, at some length" for n in range(80)]
    assert "\n".join(lines) in rendered(write("t.csv", "\n".join(["column|description", *lines])))


def test_long_text_is_paged_and_comes_back_whole():
    text = "A line of a long manual.\n" * 5000 + "x" * 60_000
    cache(write("t.txt", text))
    assert described("t.txt").pages == 5
    assert load_text("t.txt") == text
    assert len(rendered("t.txt")) < 800


def test_markdown_gives_an_outline_and_its_tables():
    write(
        "t.md",
        "# Fees\r\n\r\n```\n# no heading\n```\n## Tiers\n| tier | fee |\n|---|--:|\n| **gold** | 1.5% |\n",
    )
    assert described("t.md").outline == ["Fees", "Tiers"]
    assert plain(load_table("t.md", "Tiers")) == [["tier", "fee"], ["gold", 1.5]]


def test_an_unknown_format_is_no_error():
    about = described(write("t.xyz", b"\0\1\2"))
    assert (about.format, about.error) == ("unknown", None)


def test_a_file_over_the_limit_is_refused_unread():
    with Path("t.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "over the limit of 2,048 MiB" in described("t.csv").error
