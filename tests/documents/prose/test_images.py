import numpy as np
import pytest
from PIL import Image

from documents import load_table, load_text, reading
from documents.readers import image
from documents.readers.printed import ocr
from tests.documents.prose.making import described, picture, written

LINES = ("Invoice number 4711", "Total due 1,250.00")


def with_ocr(test):
    return pytest.mark.slow(pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")(test))


def saved(path, picture, **options):
    picture.save(path, **options)
    return path


@pytest.mark.usefixtures("without_ocr")
@pytest.mark.parametrize("suffix", ["png", "JPG", "tiff", "bmp", "gif", "webp", "avif"])
def test_without_ocr_a_picture_is_reported_with_the_next_step(tmp_path, suffix):
    description = described(saved(tmp_path / f"scan.{suffix}", picture(*LINES)))
    assert (description.error, description.unreadable_pages) == (None, 1)
    assert "`ocr` extra" in description.warnings[0]


def test_pages_past_the_ocr_limit_are_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "PAGES", 0)
    path = saved(tmp_path / "fax.tif", picture("One"), save_all=True, append_images=[picture("Two")])
    assert ["Split the file" in page.reason for page in reading.read(path).pages] == [True, True]


def test_bad_pictures_are_refused_with_their_cause(tmp_path, monkeypatch):
    path = saved(tmp_path / "scan.png", picture(*LINES))
    whole = path.read_bytes()
    assert "not an image" in described(written(path, "plain text")).error
    assert "corrupt" in described(written(path, whole[: len(whole) // 2])).error
    assert "megapixels" in described(saved(path, Image.new("1", (14_000, 14_000)))).error
    monkeypatch.setattr(image, "PIXELS", 100)
    assert "megapixels" in described(written(path, whole)).error


@with_ocr
@pytest.mark.parametrize("angle", [0, 90, 180, 270, 4, 266])
def test_ocr_turns_the_page_upright(tmp_path, angle):
    turned = picture(*LINES).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    content = reading.read(saved(tmp_path / "scan.png", turned))
    assert [line.strip() for line in content.pages[0].text.splitlines() if line] == list(LINES)
    assert [word.text for word in content.words[1]] == " ".join(LINES).split()


@with_ocr
def test_ocr_reads_transparent_and_deep_pictures(tmp_path):
    grey = np.asarray(picture(LINES[0]).convert("L"))
    transparent = Image.fromarray(np.dstack([np.zeros_like(grey), 255 - grey]))
    for form in (transparent, Image.fromarray(grey.astype(np.uint16) * 200 + 9000)):
        assert load_text(saved(tmp_path / "scan.png", form)) == LINES[0]


@with_ocr
def test_a_scanned_pdf_gives_its_table_and_boxes_in_points(tmp_path):
    scan = picture(("Item", "Units", "Price"), ("Desk", "12", "90.50"), ("Chair", "4", "45.25"))
    path = saved(tmp_path / "scan.pdf", scan, resolution=144)
    assert load_table(path).to_dict("list") == {
        "Item": ["Desk", "Chair"],
        "Units": [12, 4],
        "Price": [90.5, 45.25],
    }
    assert reading.read(path).words[1][0].x0 == pytest.approx(20, abs=5)


@with_ocr
def test_a_picture_without_text_is_not_passed_on_as_empty(tmp_path):
    (page,) = reading.read(saved(tmp_path / "sky.png", Image.linear_gradient("L"))).pages
    assert page.method == "unreadable"
    assert "no legible text" in page.reason
