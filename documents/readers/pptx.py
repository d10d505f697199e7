"""Presentations: a page for each slide, with its speaker notes."""

from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from documents.content import Content, Unreadable
from documents.models import Page
from documents.readers.html import Flow
from documents.readers.html_tables import PICTURE
from documents.readers.office import charts, equations
from documents.readers.office.package import Package, child, reference

NOTES = '<aside class="speaker-notes">'
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
FILLER = "\u2063"  # Invisible.
PICTURES_ONLY = "It holds only pictures. Export the slides as a PDF, whose pages OCR can read."


def read(path: Path) -> Content:
    package = Package(path)
    main = package.main("presentation")
    parts = package.related(main, "slide")
    slides = [parts[reference(slide)] for slide in package.tree(main).findall("{*}sldIdLst/{*}sldId")]
    if not slides:
        raise Unreadable("The presentation has no slides. Check that it is the right file.")
    charted = [charts.take(package, slide) for slide in slides]
    hidden = [package.tree(slide).get("show") in ("0", "false") for slide in slides]
    for slide in slides:
        equations.flatten(package.tree(slide))
        _fill(package.tree(slide))
    content = Content("pptx", warnings=list(package.unread(slides)))
    shown = package.html("pptx").replace(FILLER, "").replace(NOTES, f"{NOTES}Speaker notes:").split("<hr />")
    for number, (slide, html, (grids, chart), is_hidden) in enumerate(
        zip(slides, shown, charted, hidden, strict=True), 1
    ):
        flow = Flow()
        text = "\n\n".join(filter(None, [flow.text(html), chart]))
        if not PICTURE.sub("", text).strip() and package.related(slide, "image"):
            content.pages.append(Page(number=number, text="", method="unreadable", reason=PICTURES_ONLY))
        else:
            content.pages.append(Page(number=number, text="[Hidden slide]\n" * is_hidden + text))
        content.outline += flow.outline
        for grid in (*flow.tables, *grids):
            grid.page = number
            content.tables.append(grid)
    return content


def _fill(slide: Element) -> None:
    """office-oxide leaves out a slide without text, which would shift the numbers of all after it."""
    for shapes in slide.findall("{*}cSld/{*}spTree"):
        child(etree.SubElement(child(shapes, "sp", "txBody"), f"{{{DRAWING}}}p"), "r", "t").text = FILLER
