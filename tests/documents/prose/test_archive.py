import stat
import struct
import zipfile
import zlib
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents import limits
from documents.readers import archive
from documents.readers.members import named
from tests.documents.prose.making import described, members, written, zipped

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "files.zip"


def with_field(data, offset, value):
    """Set a two-byte field of the first entry in the archive's directory."""
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + struct.pack("<H", value) + data[start + 2 :]


def test_entries_become_members_and_clutter_is_named(path):
    link = zipfile.ZipInfo("latest")
    link.external_attr = stat.S_IFLNK << 16
    entries = [
        ("data/", ""),
        ("data/a.csv", "1"),
        ("__MACOSX/data/._a.csv", "x"),
        (".DS_Store", "x"),
        (link, "data"),
    ]
    assert members(written(path, zipped(entries))) == {"data/a.csv": b"1"}
    assert described(path).warnings == [
        "Left out 2 system files: __MACOSX/data/._a.csv, .DS_Store.",
        "Left out 1 link: latest.",
    ]


def test_unsafe_and_repeated_names_are_changed_and_nothing_is_lost(path):
    names = ["a.csv", "a.csv", "a (2).csv", "../b.csv", "/top/c.csv", "C:\\Data\\d.csv", "top"]
    found = members(written(path, zipped((name, str(index)) for index, name in enumerate(names))))
    expected = ["a.csv", "a (3).csv", "a (2).csv", "b.csv", "top/c.csv", "Data/d.csv", "top (2)"]
    assert found == {name: b"%d" % index for index, name in enumerate(expected)}
    assert "'../b.csv' to 'b.csv'" in described(path).warnings[0]


@pytest.mark.parametrize(("name", "encoding"), [("März Ø.csv", "cp850"), ("Ma\u0308rz Ø.csv", "utf-8")])
def test_names_from_windows_and_macos_keep_their_letters(path, name, encoding):
    raw = name.encode(encoding)
    data = zipped([("x" * len(raw), "1")]).replace(b"x" * len(raw), raw)
    assert list(members(written(path, data))) == ["März Ø.csv"]


def test_a_name_is_taken_from_its_unicode_field(path):
    raw, entry = "Отчёт.csv".encode("cp866"), zipfile.ZipInfo("x" * 9)
    field = struct.pack("<BI", 1, zlib.crc32(raw)) + "Отчёт.csv".encode()
    entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert list(members(written(path, zipped([(entry, "1")]).replace(b"x" * 9, raw)))) == ["Отчёт.csv"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*"aA./\\ \n\0", "..", " (2)", "C:", "é" * 150]), max_size=12).map("".join)
    )
)
def test_any_names_come_out_safe_and_distinct(names):
    paths = [PurePosixPath(member.name) for member in named([(name, None) for name in names])[0]]
    assert len({str(path).casefold() for path in paths}) == len(names)
    assert not set(paths) & {folder for path in paths for folder in path.parents}
    for path in paths:
        assert not path.is_absolute()
        assert all(part != ".." and part.isprintable() and len(part.encode()) <= 255 for part in path.parts)


def test_bad_archives_are_refused_with_their_cause(path):
    whole = zipped([("a.csv", "some,text")], zipfile.ZIP_STORED)
    assert "no files" in described(written(path, zipped([]))).error
    assert "encrypted" in described(written(path, with_field(whole, 8, 1))).error
    assert "compression" in described(written(path, with_field(whole, 10, 9))).error
    assert "corrupt" in described(written(path, whole[:-30])).error
    assert "corrupt" in described(written(path, whole.replace(b"some", b"same"))).error


def test_archives_past_a_limit_are_refused(path, monkeypatch):
    written(path, zipped([("a", bytes(2_000_000)), ("b", "")]))
    assert described(path).members == ["a", "b"]
    monkeypatch.setattr(archive, "SMALL_BYTES", 1000)
    assert "500 times" in described(path).error
    monkeypatch.setattr(archive, "UNPACKED_BYTES", 1000)
    assert "for an unpacked archive" in described(path).error
    monkeypatch.setattr(limits, "MEMBERS", 1)
    assert "more files than the limit" in described(path).error
