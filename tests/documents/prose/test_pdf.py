import re

import pypdfium2
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from documents import load_text, reading
from documents.readers import pdf
from tests.documents.prose.making import described, drawn, picture, saying, written

pytestmark = pytest.mark.usefixtures("without_ocr")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.pdf"


def scan(canvas):
    canvas.drawImage(ImageReader(picture("Total 1,250.00")), 0, 0, 595, 842)


def stamped_scan(canvas):
    scan(canvas)
    canvas.drawString(400, 20, "Scanned by the front desk")


def outlines(canvas):
    canvas.drawString(400, 20, "Page 2")
    for index in range(200):
        canvas.circle(50 + 12 * (index % 40), 700 - 14 * (index // 40), 4, stroke=0, fill=1)


def test_words_have_boxes_from_the_top_left(path):
    content = reading.read(drawn(path, saying("Invoice 4711"), saying("Second page")))
    assert [page.text for page in content.pages] == ["Invoice 4711", "Second page"]
    invoice, number = content.words[1]
    assert (invoice.text, number.text, invoice.x0) == ("Invoice", "4711", 72)
    assert number.x1 == pytest.approx(72 + pdfmetrics.stringWidth("Invoice 4711", "Helvetica", 12), abs=1)
    assert invoice.y0 < content.pages[0].height - 700 < invoice.y1


def test_two_thousand_pages_are_all_read(path):
    content = reading.read(drawn(path, *(saying(f"Sheet {number}") for number in range(2000))))
    assert [page.text for page in content.pages] == [f"Sheet {number}" for number in range(2000)]


def test_a_figure_drawn_in_two_parts_stays_whole_and_in_its_row(path):
    def draw(canvas):
        for y, name, thousands in ((700, "Methane", "100"), (686, "Ammonia", "25")):
            canvas.drawString(315, y, "000")
            canvas.drawString(72, y, name)
            canvas.drawRightString(312, y, thousands)

    lines = load_text(drawn(path, draw)).splitlines()
    assert [re.split("  +", line) for line in lines] == [["Methane", "100 000"], ["Ammonia", "25 000"]]


def test_a_footnote_mark_does_not_join_its_figure(path):
    def draw(canvas):
        text = canvas.beginText(72, 700)
        text.textOut("Total 100")
        text.setFont("Helvetica", 7)
        text.setRise(4)
        text.textOut("2")
        canvas.drawText(text)

    assert load_text(drawn(path, draw)) == "Total 100^2"


def test_columns_of_prose_are_read_one_after_the_other(path):
    left, right = (
        [f"{side} column goes on with its line {n}" for n in range(8)] for side in ("Left", "Right")
    )

    def draw(canvas):
        canvas.drawCentredString(300, 740, "A title over both of the columns")
        for index in range(8):
            canvas.drawString(60, 700 - 14 * index, left[index])
            canvas.drawString(310, 700 - 14 * index, right[index])

    content = reading.read(drawn(path, draw))
    lines = [line.strip() for line in content.pages[0].text.splitlines() if line]
    assert lines == ["A title over both of the columns", *left, *right]
    assert not content.tables


@pytest.mark.parametrize(("angle", "name"), [(90, "a.pdf"), (180, "A.PDF"), (270, "a.bin"), (90, "download")])
def test_a_page_printed_sideways_is_turned_upright_under_any_name(tmp_path, angle, name):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.drawString(0, 0, "First line here")
        canvas.drawString(0, -14, "Second line")

    assert load_text(drawn(tmp_path / name, draw)) == "First line here\nSecond line"


def test_a_watermark_stays_out_of_the_lines_it_crosses(path):
    def draw(canvas):
        saying("Amount due 250", "Paid so far 100")(canvas)
        canvas.translate(100, 670)
        canvas.rotate(45)
        canvas.drawString(0, 0, "DRAFT")

    assert load_text(drawn(path, draw)) == "Amount due 250\nPaid so far 100\n\nDRAFT"


def test_answers_ticks_and_comments_are_read(path):
    def draw(canvas):
        for y, label in ((700, "Amount"), (650, "Approved"), (600, "Rejected")):
            canvas.drawString(72, y, label)
        canvas.acroForm.textfield(name="amount", value="1234.50", x=150, y=695, height=18)
        canvas.acroForm.checkbox(name="yes", checked=True, x=150, y=645)
        canvas.acroForm.checkbox(name="no", checked=False, x=150, y=595)
        canvas.textAnnotation("Check this", Rect=(10, 10, 30, 30))

    expected = "Amount 1234.50 Approved [x] Rejected [ ] [Comment: Check this]"
    assert load_text(drawn(path, draw)).split() == expected.split()


@pytest.mark.parametrize("draw", [scan, stamped_scan, outlines])
def test_a_page_without_real_text_is_reported_with_the_next_step(path, draw):
    description = described(drawn(path, saying("Cover"), draw))
    assert description.unreadable_pages == 1
    assert re.search("page 2: It is a scan.*`ocr` extra", description.warnings[0])


def test_a_blank_page_is_just_blank(path):
    description = described(drawn(path, saying("Cover"), saying()))
    assert (description.pages, description.unreadable_pages, description.warnings) == (2, 0, [])


@pytest.mark.parametrize("shift", [0xE000, -29, 0x70])
def test_garbled_text_is_never_passed_on(path, shift):
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    drawn(path, saying(*["The quick brown fox owes 1234"] * 9), initialFontName="Vera", pageCompression=0)
    mapping = re.compile(rb"(<[0-9A-F]{2}> )<([0-9A-F]{4})>")
    written(path, mapping.sub(lambda m: m[1] + b"<%04X>" % max(int(m[2], 16) + shift, 1), path.read_bytes()))
    (page,) = reading.read(path).pages
    assert (page.method, page.text) == ("unreadable", "")
    assert "garbled" in page.reason


def test_a_page_of_codes_is_not_taken_for_garbled(path):
    assert (
        described(drawn(path, saying(*["Held: MSFT NFLX TSMC 4711 PYPL CSCX DHL BMW"] * 20))).unreadable_pages
        == 0
    )


def test_pictures_and_embedded_files_are_pointed_out(path, tmp_path):
    def draw(canvas):
        saying("See the chart below")(canvas)
        canvas.drawImage(ImageReader(picture("Sales 42")), 72, 300, 400, 300)

    with pypdfium2.PdfDocument(drawn(tmp_path / "plain.pdf", draw)) as document:
        document.new_attachment("figures.csv").set_data(b"a,b")
        document.save(path)
    pictures, files = described(path).warnings
    assert "Pages: 1" in pictures
    assert "figures.csv" in files


def test_bad_files_are_refused_with_their_cause(path, monkeypatch):
    whole = drawn(path, saying("One"), saying("Two")).read_bytes()
    assert "cut short" in described(written(path, whole[: len(whole) // 2])).error
    assert "not a PDF" in described(written(path, "<html>Sign in</html>")).error
    assert "encrypted" in described(drawn(path, saying("Secret"), encrypt="password")).error
    monkeypatch.setattr(pdf, "PAGES", 1)
    assert "more pages than the limit of 1" in described(written(path, whole)).error


def test_a_file_that_opens_without_its_password_is_read(path):
    assert load_text(drawn(path, saying("Open"), encrypt=StandardEncryption("", "owner"))) == "Open"
