"""A PDF's pages as liteparse gives them, and whether that is all a person sees on them."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from liteparse import LiteParse
from liteparse.types import AnnotationRect, ParsedPage, TextItem, WordBox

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


def parse(path: Path, count: int) -> Iterator[ParsedPage | None]:
    """Every page, upright; None for one that is damaged."""
    for batch in LiteParse(**OPTIONS, max_pages=count).parse_batches(path, BATCH):
        pages = {page.page_num: page for page in batch.result.pages}
        turned = [(number, angle) for number, page in pages.items() if (angle := _angle(page))]
        if turned:
            numbers = ",".join(str(number) for number, _ in turned)
            again = LiteParse(
                **OPTIONS, max_pages=count, target_pages=numbers, page_orientation_corrections=turned
            )
            pages |= {page.page_num: page for page in again.parse(path).pages}
        yield from (pages.get(number) for number in range(batch.start_page, batch.end_page + 1))


def sheet_of(page: ParsedPage) -> Sheet:
    sheet = Sheet(round(page.width, 1), round(page.height, 1))
    for item in page.text_items:
        if not item.text.strip():
            continue
        item.text = item.text.replace(SOFT_HYPHEN, "-")
        words = [_word(word.text, word) for word in item.words if word.text] or [_word(item.text, item)]
        if 10 < item.rotation % 360 < 350:
            sheet.asides.append(
                Phrase(item.text, item.x, item.y, item.x + item.width, item.y + item.height, words)
            )
        else:
            sheet.phrases += phrases(words, item.text)
    _fill_in(sheet, page)
    for line in page.vector_graphics.lines if page.vector_graphics else []:
        if abs(line.y1 - line.y2) < 1:
            sheet.across.append(Rule(line.y1, *sorted((line.x1, line.x2))))
        elif abs(line.x1 - line.x2) < 1:
            sheet.down.append(Rule(line.x1, *sorted((line.y1, line.y2))))
    return sheet


def is_garbled(page: ParsedPage) -> bool:
    """Whether a font's codes map to no letters. Bullets and icons never do, but they stand alone."""
    broken = (
        sum(len(UNMAPPED.findall(word)) for word in page.text.split() if len(set(word)) > 2)
        if UNMAPPED.search(page.text)
        else 0
    )
    characters = sum(len(item.text) for item in page.text_items)
    return bool(page.complexity and page.complexity.is_garbled) or broken > min(characters / 20, 30)


def picture_share(page: ParsedPage) -> float:
    if page.complexity is None:
        return 0
    return 1 if page.complexity.full_page_image else page.complexity.image_coverage


def is_scanned(page: ParsedPage) -> bool:
    """Whether the page's substance is a picture, or letters drawn as curves, rather than its text."""
    characters = sum(len(item.text) for item in page.text_items)
    if characters >= STAMP_CHARACTERS:
        return False
    shapes = page.vector_graphics.shapes if page.vector_graphics else []
    letters = sum(shape.fill and shape.has_curve and shape.bbox[3] < 30 for shape in shapes)
    return picture_share(page) >= 0.5 or letters > max(characters, 50)


def _angle(page: ParsedPage) -> int:
    characters: Counter[int] = Counter({0: 0})
    for item in page.text_items:
        characters[round(item.rotation / 90) % 4 * 90] += len(item.text)
    return characters.most_common(1)[0][0]


def _word(text: str, box: WordBox | TextItem | AnnotationRect) -> Word:
    x, y, text = box.x, box.y, text.replace(SOFT_HYPHEN, "-")
    return Word(
        text=text, x0=round(x, 1), y0=round(y, 1), x1=round(x + box.width, 1), y1=round(y + box.height, 1)
    )


def _fill_in(sheet: Sheet, page: ParsedPage) -> None:
    """Add what people put on the page afterwards: ticks, answers and comments."""
    for form in page.form_fields or []:
        text = form.value or ""
        if form.type in ("checkbox", "radio", "radiobutton"):
            text = "[x]" if form.checked else "[ ]"
        if form.rect and text.strip():
            _write(sheet, " ".join(text.split()), form.rect)
    for note in page.annotations or []:
        text = " ".join((note.contents or "").split())
        if note.subtype == "freetext" and text and note.rect:
            _write(sheet, text, note.rect)
        elif text and note.subtype not in ("link", "popup", "widget"):
            sheet.asides.append(Phrase(f"[Comment: {text}]", 0, 0, 0, 0, []))


def _write(sheet: Sheet, text: str, rect: AnnotationRect) -> None:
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
