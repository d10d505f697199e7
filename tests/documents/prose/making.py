"""Files as the tests write them, and what comes of reading them."""

import io
import struct
import zipfile

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from documents import reading
from documents.bundle import Bundle

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def described(path):
    out = path.with_name(path.name + ".bundle")
    reading.read_to(str(path), str(out))
    with Bundle(out) as bundle:
        return bundle.description


def grids(path):
    return [
        [list(row) for row in zip(*(column.to_pylist() for column in grid.columns), strict=True)]
        for grid in reading.read(path).tables
    ]


def members(path):
    found = {}
    for member in reading.read(path).members:
        with member.open() as file:
            found[member.name] = file.read()
    return found


def written(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def drawn(path, *pages, **options):
    """A PDF, each page of which a function draws."""
    canvas = Canvas(str(path), **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return path


def saying(*lines):
    def draw(canvas):
        for index, line in enumerate(lines):
            canvas.drawString(72, 700 - 16 * index, line)

    return draw


def paragraph(text):
    return Paragraph(text, getSampleStyleSheet()["Normal"])


def table(rows, style=(), repeat=0):
    return Table(rows, style=[("ALIGN", (1, 0), (-1, -1), "RIGHT"), *style], repeatRows=repeat)


def report(path, *story):
    """A PDF with a running header and footer."""

    def frame(canvas, document):
        canvas.drawString(72, 810, "Northwind annual report")
        canvas.drawString(72, 30, "Confidential")
        canvas.drawString(480, 30, f"Page {document.page}")

    SimpleDocTemplate(str(path)).build(list(story), onFirstPage=frame, onLaterPages=frame)
    return path


def picture(*rows):
    image = Image.new("RGB", (900, 100 + 50 * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, text in enumerate([row] if isinstance(row, str) else row):
            ImageDraw.Draw(image).text((40 + 300 * x, 50 + 50 * y), text, "black", ImageFont.load_default(32))
    return image


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in entries:
            archive.writestr(name, data)
    return packed.getvalue()


def repacked(path, changes):
    """Change or add parts of an Office file. A change is the new text, or a function of the old."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, change in changes.items():
        parts[name] = change(parts[name].decode()) if callable(change) else change
    return written(path, zipped(parts.items()))


def compound(tree):
    """A small compound file, as Outlook saves: `tree` maps names to bytes, or to further trees."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    entries, data, chain = [["Root Entry", 5, none, 1, 0, 0]], bytearray(), []

    def add(storage):
        previous = None
        for name, value in storage.items():
            entry = [name, 2, none, none, 0, 0]
            if previous:
                previous[2] = len(entries)
            entries.append(previous := entry)
            if isinstance(value, dict):
                entry[1], entry[3] = 1, len(entries)
                add(value)
                continue
            entry[4:] = len(chain), len(value)
            chain.extend([*range(len(chain) + 1, len(chain) + (len(value) + 63) // 64), end])
            data.extend(value + bytes(-len(value) % 64))

    def record(name, kind, sibling, child, start, size):
        name = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", name, len(name), kind, 1, none, sibling, child, start, size)

    add(tree)
    entries[0][4:] = 2, len(data)
    small, directory = (
        struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff"),
        b"".join(record(*e) for e in entries),
    )
    data, directory = (bytes(part) + bytes(-len(part) % 512) for part in (data, directory))
    split, count = 2 + len(data) // 512, 2 + len(data + directory) // 512
    sectors = [0xFFFFFFFD, end, *range(3, split), end, *range(split + 1, count), end]
    header = struct.pack(
        "<8s16x5H6x10I",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        0,
        1,
        split,
        0,
        4096,
        1,
        1,
        end,
        0,
        0,
    )
    allocation = struct.pack(f"<{len(sectors)}I", *sectors)
    return header.ljust(512, b"\xff") + allocation.ljust(512, b"\xff") + small + data + directory
