"""A PDF's pages as liteparse gives them, and whether that is all a person sees on them."""

import re
from collections import Counter
from collections.abc import Iterator
from math import floor
from pathlib import Path
from typing import Any

from liteparse import LiteParse

from documents.models import Word
from documents.readers.printed.book import Sheet
from documents.readers.printed.lines import Phrase, phrases
from documents.readers.printed.ruled import Rule

OPTIONS: dict[str, Any] = {
    "ocr_enabled": False,
    "quiet": True,
    "output_format": "text",
    "keep_headers_footers": True,
    "preserve_very_small_text": True,
    "continue_on_page_error": True,
    "emit_word_boxes": True,
    "extract_blocks": True,  # Only then is a superscript a word of its own.
    "include_complexity": True,
    "extract_annotations": True,
    "extract_form_fields": True,
    "extract_vector_graphics": True,
}
BATCH = 50
SOFT_HYPHEN = "\xad"  # In a PDF it is a hyphen that was printed.
STAMP_CHARACTERS = 300  # As much text as a scanner, a fax or a court adds to a picture of a page.
UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


class Extracted:
    """One page from liteparse's native module.

    Its Python wrapper copies every word again, which takes half as long as the parsing. Each attribute of a
    native object is also a copy, so each is read once.
    """

    def __init__(self, page: Any) -> None:
        self.width, self.height = round(page.width, 1), round(page.height, 1)
        self.items = page.text_items
        self.text = " ".join(item.text for item in self.items).strip()
        self.forms, self.notes = page.form_fields or [], page.annotations or []
        self.graphics = page.vector_graphics
        self._signals = page.complexity
        self.picture_share: float = 1 if self._signals.full_page_image else self._signals.image_coverage

    def angle(self) -> int:
        characters: Counter[int] = Counter()
        for item in self.items:
            if item.rotation:
                characters[round(item.rotation / 90) % 4 * 90] += len(item.text) + 1
        return next((angle for angle, count in characters.items() if count > len(self.text) / 2), 0)

    def is_garbled(self) -> bool:
        """Whether a font's codes map to no letters. Bullets and icons never do, but they stand alone."""
        words = self.text.split() if UNMAPPED.search(self.text) else []
        broken = sum(len(UNMAPPED.findall(word)) for word in words if len(set(word)) > 2)
        if broken > min(len(self.text) / 20, 30):
            return True
        if not self._signals.is_garbled:
            return False
        # liteparse goes by missing vowels, which a page of tickers or part numbers lacks too.
        small = re.findall("[a-z]", self.text)
        return bool(words) or sum(map(small.count, "aeiou")) < len(small) / 5

    def is_scanned(self) -> bool:
        """Whether the page's substance is a picture, or letters drawn as curves, rather than its text."""
        if len(self.text) >= STAMP_CHARACTERS:
            return False
        shapes = self.graphics.shapes if self.graphics else []
        letters = sum(shape.fill and shape.has_curve and shape.bbox.height < 30 for shape in shapes)
        return self.picture_share >= 0.5 or letters > max(len(self.text), 50)


def parse(path: Path, count: int) -> Iterator[Extracted | None]:
    """Every page, upright; None for one that is damaged."""
    # Given a path, liteparse goes by its suffix. Bytes cost memory, so they are for the misnamed alone.
    is_named = path.suffix.lower() == ".pdf"
    source: Any = str(path.absolute()) if is_named else path.read_bytes()
    parser = LiteParse(**OPTIONS, max_pages=count)._native
    session = (parser.open_batch_session if is_named else parser.open_batch_session_bytes)(source, BATCH)
    while batch := session.next_batch():
        pages = {page.page_num: Extracted(page) for page in batch.result.pages}
        if turned := [(number, angle) for number, page in pages.items() if (angle := page.angle())]:
            numbers = ",".join(str(number) for number, _ in turned)
            again = LiteParse(
                **OPTIONS, max_pages=count, target_pages=numbers, page_orientation_corrections=turned
            )._native
            upright = (again.parse if is_named else again.parse_bytes)(source)
            pages |= {page.page_num: Extracted(page) for page in upright.pages}
        yield from (pages.get(number) for number in range(batch.start_page, batch.end_page + 1))


def sheet_of(page: Extracted) -> Sheet:
    sheet = Sheet(page.width, page.height)
    for item in page.items:
        text = item.text.replace(SOFT_HYPHEN, "-")
        if not text.strip():
            continue
        words = [_word(word.text, word) for word in item.words or [item]]
        if 10 < item.rotation % 360 < 350:
            sheet.asides.append(
                Phrase(text, item.x, item.y, item.x + item.width, item.y + item.height, words)
            )
        else:
            sheet.phrases += phrases(words, text)
    _fill_in(sheet, page)
    for line in page.graphics.lines if page.graphics else []:
        x1, y1, x2, y2 = line.x1, line.y1, line.x2, line.y2
        if abs(y1 - y2) < 1:
            sheet.across.append(Rule(y1, x1, x2) if x1 < x2 else Rule(y1, x2, x1))
        elif abs(x1 - x2) < 1:
            sheet.down.append(Rule(x1, y1, y2) if y1 < y2 else Rule(x1, y2, y1))
    return sheet


def _word(text: str, box: Any) -> Word:
    x, y = box.x * 10.0 + 0.5, box.y * 10.0 + 0.5  # Rounded to tenths; `round` is several times slower.
    right, bottom = x + box.width * 10.0, y + box.height * 10.0
    return Word(
        text.replace(SOFT_HYPHEN, "-"), floor(x) / 10, floor(y) / 10, floor(right) / 10, floor(bottom) / 10
    )


def _fill_in(sheet: Sheet, page: Extracted) -> None:
    """Add what people put on the page afterwards: ticks, answers and comments."""
    for form in page.forms:
        text = form.value or ""
        if form.field_type in ("checkbox", "radio", "radiobutton"):
            text = "[x]" if form.checked else "[ ]"
        if form.rect and text.strip():
            _write(sheet, " ".join(text.split()), form.rect)
    for note in page.notes:
        text = " ".join((note.contents or "").split())
        if note.subtype == "freetext" and text and note.rect:
            _write(sheet, text, note.rect)
        elif text and note.subtype not in ("link", "popup", "widget"):
            sheet.asides.append(Phrase(f"[Comment: {text}]", 0, 0, 0, 0, []))


def _write(sheet: Sheet, text: str, rect: Any) -> None:
    """Put text in a box, unless the page already shows some there."""
    box = _word(text, rect)
    shown = [
        phrase
        for phrase in sheet.phrases
        if box.y0 < phrase.middle < box.y1
        and any(box.x0 - 1 < word.x0 and word.x1 < box.x1 + 1 for word in phrase.words)
    ]
    if text in ("[x]", "[ ]"):  # The tick is a letter of a symbol font, often the digit 4.
        sheet.phrases = [each for each in sheet.phrases if len(each.text) > 1 or each not in shown]
    elif shown:
        return
    middle = (box.y0 + box.y1) / 2
    sheet.phrases.append(Phrase(text, box.x0, middle - 5, box.x1, middle + 5, [box]))
