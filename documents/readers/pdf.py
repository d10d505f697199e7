"""PDF. liteparse places the words; PDFium checks the file first and draws the pages that need OCR."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from documents import limits
from documents.content import Content, Unreadable
from documents.excerpts import first
from documents.readers.printed import extraction, ocr
from documents.readers.printed.book import Book, Sheet
from documents.readers.printed.extraction import Extracted

PAGES = 5000
PICTURE_SHARE = 0.1  # Of a page. Smaller pictures are logos.


def read(path: Path) -> Content:
    with closing(_open(path)) as document, without_collection():
        book, scanner, pictured = Book("pdf"), ocr.Scanner(), []
        for index, page in zip_longest(range(len(document)), extraction.parse(path, len(document))):
            sheet = _sheet(document, index, page, scanner)
            book.add(sheet)
            if page and sheet.method == "text" and page.picture_share >= PICTURE_SHARE:
                pictured.append(str(index + 1))
        content = book.content()
        content.outline = [mark.get_title() for mark in document.get_toc(max_depth=2)]
        attached = [
            document.get_attachment(index).get_name() for index in range(document.count_attachments())
        ]
    if pictured:
        numbers = ", ".join(first(pictured, 20, 9))
        content.warnings.append(f"Pictures were not read, and may hold more text. Pages: {numbers}.")
    if attached:
        names = ", ".join(first(attached, 5, 60))
        content.warnings.append(f"Files embedded in the PDF were not read: {names}. Save and upload them.")
    return content


@contextmanager
def without_collection() -> Iterator[None]:
    """The garbage collector would look at every word again and again, and free none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _open(path: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path.open("rb"), autoclose=True)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("The PDF is encrypted. Save a copy without the password.") from error
        raise Unreadable(
            "The file is corrupt, cut short or not a PDF. Download or export it again."
        ) from error
    limits.check_count(len(document), PAGES, "pages")
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        raise Unreadable(
            "The PDF is an XFA form, which only Adobe's viewers can show. Print it to a new PDF."
        )
    return document


def _sheet(document: pdfium.PdfDocument, index: int, page: Extracted | None, scanner: ocr.Scanner) -> Sheet:
    if page is None:
        return Sheet(0, 0, method="unreadable", reason="It is damaged. Download or export the file again.")
    sheet = extraction.sheet_of(page)
    if page.is_garbled():
        sheet, cause = Sheet(sheet.width, sheet.height), "Its fonts give garbled text"
    elif page.is_scanned() or (not page.text and not _is_blank(document, index, page)):
        cause = "It is a scan or a picture"
    else:
        return sheet
    return scanner.read(sheet, cause, lambda: _render(document, index, ocr.SIDE))


def _is_blank(document: pdfium.PdfDocument, index: int, page: Extracted) -> bool:
    if page.picture_share:
        return False
    return sum(map(bool, _render(document, index, 400).convert("L").histogram())) == 1


def _render(document: pdfium.PdfDocument, index: int, side: int) -> Image.Image:
    with closing(document[index]) as page:
        width, height = page.get_size()
        picture: Image.Image = page.render(scale=ocr.fitting(width, height, side)).to_pil().copy()
        return picture
