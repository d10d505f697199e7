"""Every reader gives the same result inside the sandbox as outside it."""

import subprocess
import sys

import pytest

from documents.bundle import Bundle
from documents.readers.printed import ocr
from sandbox import Sandbox
from sandbox.models import Limits
from tests.documents.prose import making, test_mail, test_office
from tests.documents.prose.test_images import saved, with_ocr


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    def read(path):
        code = f"from documents.reading import read_to; read_to({path.name!r}, 'out')"
        with sandbox.run(code, {path.name: path}, Limits()) as execution:
            assert execution.error is None
            with Bundle(execution.artifacts["out"]) as bundle:
                return bundle.description

    with Sandbox(tmp_path_factory.mktemp("sandbox"), packages=["documents"]) as sandbox:
        yield read


def test_the_readers_work_in_the_sandbox(confined, tmp_path):
    deck, (slide,) = test_office.slides(1)
    test_office.write_on(slide, "Welcome")
    rows = [["Item", "Sum"], ["Desk", "90"], ["Lamp", "9"]]
    files = [
        making.report(tmp_path / "report.pdf", making.table(rows, making.GRID)),
        making.drawn(tmp_path / "blank.pdf", making.saying()),
        making.written(tmp_path / "page.html", "<p>Größe"),
        test_office.word_file(tmp_path, f"<w:p>{test_office.run('Terms')}</w:p>"),
        test_office.deck_file(tmp_path, deck),
        making.written(tmp_path / "message.eml", bytes(test_mail.letter())),
        making.written(
            tmp_path / "message.msg", making.compound(test_mail.properties(32, {0x1000: "Hello"}))
        ),
        making.written(tmp_path / "files.zip", making.zipped([("a.csv", "1")])),
    ]
    for path in files:
        description = confined(path)
        assert description.error is None
        assert description == making.described(path)


def test_repeated_rows_are_counted_in_the_sandbox(confined, tmp_path):
    description = confined(making.written(tmp_path / "long.csv", "name,n\n" + "a,1\n" * 1000))
    assert "999 rows" in description.tables[0].oddities[0]


@pytest.mark.skipif(ocr.is_installed(), reason="the slow test covers pictures when OCR is installed")
def test_a_picture_is_reported_from_the_sandbox(confined, tmp_path):
    assert confined(saved(tmp_path / "scan.png", making.picture("Total"))).unreadable_pages == 1


@with_ocr
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_ocr_works_in_the_sandbox(confined, tmp_path, suffix):
    description = confined(saved(tmp_path / f"scan.{suffix}", making.picture("Total due 1,250.00")))
    assert (description.error, description.ocr_pages, description.opening) == (None, 1, "Total due 1,250.00")


def test_importing_the_readers_starts_no_thread():
    # Arrow and NumPy start their own, which the fork server turns off.
    code = """
import os, documents.content, documents.readers
before = len(os.listdir("/proc/self/task"))
for module in set(documents.readers.READERS.values()):
    documents.readers.reader(module)
assert len(os.listdir("/proc/self/task")) == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
