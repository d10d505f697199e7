"""Reading pictures of text, with the `ocr` extra."""

import math
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from statistics import fmean, median
from typing import Any

import numpy as np
from PIL import Image

from documents.models import Word
from documents.readers.printed.book import Sheet
from documents.readers.printed.lines import Phrase, phrases

PAGES = 500  # In one file. Each takes seconds.
SIDE = 2000  # Pixels along the longer side of a usual page.
CERTAIN = 0.8  # The recogniser's mean confidence. Print scores well above; unknown scripts, below.


class Scanner:
    """Reads the scanned pages of one file, or says why not."""

    def __init__(self) -> None:
        self._read = 0

    def read(self, sheet: Sheet, cause: str, render: Callable[[], Image.Image]) -> Sheet:
        """The page as OCR reads it; failing that, `sheet` marked as unreadable."""
        if not is_installed():
            problem = "OCR is not installed. Install Datamill's `ocr` extra and upload the file again."
        elif self._read >= PAGES:
            problem = f"OCR reads {PAGES} pages of a file at most. Split the file."
        else:
            self._read += 1
            if scanned := _recognise(render(), max(sheet.width, sheet.height)):
                return scanned
            problem = "OCR found no legible text in it. Look at it, or scan it again more sharply."
        sheet.method, sheet.reason = "unreadable", f"{cause}, and {problem}"
        return sheet


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    # Imported on first need: onnxruntime starts threads, which the fork server must not have.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,  # It flips single lines by mistake; `_upright` turns the whole page.
        "Global.text_score": 0.0,  # Doubtful lines have to count against the page, not vanish from it.
        "Global.max_side_len": 4 * SIDE,
        "Det.max_candidates": 10_000,
        "Det.limit_side_len": 320,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # A worker's slot is one core.
    }
    return RapidOCR(params=settings)


def _recognise(picture: Image.Image, longer_side: float) -> Sheet | None:
    picture = _within(picture.convert("RGB"), SIDE)
    scale = longer_side / max(picture.size)
    picture = _upright(picture)
    result = _engine()(picture, use_det=True, use_rec=True, return_word_box=True)
    texts = getattr(result, "txts", None)
    if not texts or fmean(result.scores, [len(text) for text in texts]) < CERTAIN:
        return None
    found = [
        phrase
        for text, box, words in zip(texts, result.boxes, result.word_results, strict=True)
        for phrase in _phrases(text, box * scale, [(word, np.array(at) * scale) for word, _, at in words])
    ]
    return Sheet(round(picture.width * scale, 1), round(picture.height * scale, 1), found, method="ocr")


def _phrases(text: str, box: Any, words: list[tuple[str, Any]]) -> list[Phrase]:
    # The detector pads its boxes, so that neighbouring lines overlap.
    top, bottom = float(box[:, 1].min()), float(box[:, 1].max())
    y0, y1 = top + 0.1 * (bottom - top), bottom - 0.1 * (bottom - top)
    placed = [
        Word(word, *(round(float(edge), 1) for edge in (at[:, 0].min(), y0, at[:, 0].max(), y1)))
        for word, at in words
        if word.strip()
    ]
    return phrases(placed, text)


def fitting(width: float, height: float, side: int) -> float:
    """The scale to the area of a usual page. Not to its length, so that a long receipt stays legible."""
    return min(math.sqrt(0.75 * side * side / (width * height)), 4 * side / max(width, height))


def _within(picture: Image.Image, side: int) -> Image.Image:
    scale = fitting(*picture.size, side)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return picture.resize(size, Image.Resampling.LANCZOS) if scale < 1 else picture


def _upright(picture: Image.Image) -> Image.Image:
    """Turn the page so that its lines are level, and the way up in which they read best."""
    small = _within(picture, SIDE // 2)
    boxes = getattr(_engine()(small, use_det=True, use_rec=False), "boxes", None)
    if boxes is None:
        return picture
    boxes = sorted(boxes * (picture.width / small.width), key=lambda box: -np.hypot(*_long_side(box)))[:9]
    sides = [_long_side(box) for box in boxes]
    quarter = 90 * (sum(abs(y) > abs(x) for x, y in sides) > len(sides) / 2)
    tilt = median((math.degrees(math.atan2(y, x)) + 45) % 90 - 45 for x, y in sides)
    crops = [picture.crop((*box.min(axis=0), *box.max(axis=0))) for box in boxes[:4]]
    turn = max((quarter, quarter + 180), key=lambda angle: sum(_score(crop, angle, tilt) for crop in crops))
    picture = picture.rotate(turn, expand=True)
    return (
        picture.rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor="white")
        if abs(tilt) > 0.3
        else picture
    )


def _long_side(box: Any) -> Any:
    return max(box[1] - box[0], box[3] - box[0], key=lambda side: np.hypot(*side))


def _score(crop: Image.Image, turn: int, tilt: float) -> float:
    line = crop.rotate(turn, expand=True)
    margin = min(line.width * abs(math.sin(math.radians(tilt))) / 2, line.height / 2 - 4)
    line = line.rotate(tilt, Image.Resampling.BICUBIC).crop((0, margin, line.width, line.height - margin))
    result = _engine()(line, use_det=False, use_rec=True, return_word_box=False)
    return sum(
        len(text) * score**4 for text, score in zip(result.txts or (), result.scores or (), strict=False)
    )
