"""Word documents, with tracked changes taken as accepted. Word stores no pages, so the text flows."""

from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from documents import limits
from documents.content import Content
from documents.readers.html import Flow
from documents.readers.numerals import numeral
from documents.readers.office import charts, equations
from documents.readers.office.numbering import Numbering
from documents.readers.office.package import Package, attribute, child, remove

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
WINGDINGS = {0xFE: "☑", 0xFD: "☒", 0x78: "☒", 0xFC: "✓", 0xFB: "✗", 0xA8: "☐", 0x6F: "☐", 0x71: "☐"}


def read(path: Path) -> Content:
    package = Package(path)
    main = package.main("document")
    parts = [main, *package.related(main, "header", "footer", "footnotes", "endnotes").values()]
    definitions, styles = (
        list(map(package.tree, package.related(main, kind).values())) for kind in ("numbering", "styles")
    )
    numbering = Numbering(definitions, styles)
    is_revised = next(package.tree(main).iter("{*}ins", "{*}del", "{*}moveTo"), None) is not None
    for part in parts:
        _spell_out(package.tree(part), numbering)
    _number_notes(package, main, "footnote", "decimal")
    _number_notes(package, main, "endnote", "lowerRoman")
    for tree in styles:
        etree.strip_elements(tree, "{*}numPr")
    grids, charted = charts.take(package, main)
    warnings = list(package.unread([main]))
    flow = Flow()
    flow.pictures = len(package.related(main, "image"))
    content = flow.content("docx", "\n\n".join(filter(None, [flow.text(package.html("docx")), charted])))
    content.tables += grids
    content.warnings = (
        warnings + ["It has tracked changes, and was read as if all were accepted."] * is_revised
    )
    return content


def _spell_out(tree: Element, numbering: Numbering) -> None:
    for mark in tree.findall(".//{*}trPr/{*}del"):
        remove(next(mark.iterancestors("{*}tr"), mark))
    for mark in tree.findall(".//{*}trPr/{*}gridBefore"):  # A row that starts in a later column.
        row = next(mark.iterancestors("{*}tr"))
        for _ in range(min(int(attribute(mark) or 0), limits.COLUMNS)):
            next(mark.iterancestors()).addnext(cell := child(row, "tc"))
            child(cell, "p")
    for paragraph in tree.iter("{*}p"):
        if paragraph.find("{*}pPr") is not None and not _is_unseen(paragraph):
            _prefix(paragraph, numbering.label(paragraph))
    etree.strip_elements(tree, "{*}numPr")
    for symbol in list(tree.iter("{*}sym")):
        code = int(attribute(symbol, "char") or "0", 16) & 0xFF
        if attribute(symbol, "font") == "Wingdings" and code in WINGDINGS:
            _write(symbol, WINGDINGS[code])
    equations.flatten(tree)


def _number_notes(package: Package, main: str, kind: str, style: str) -> None:
    """Tie each footnote or endnote to the place that refers to it."""
    trees = map(package.tree, package.related(main, f"{kind}s").values())
    notes = {attribute(note, "id"): note.find(".//{*}p") for tree in trees for note in tree}
    marks = package.tree(main).findall(f".//{{*}}r/{{*}}{kind}Reference")
    for number, mark in enumerate((mark for mark in marks if not _is_deleted(mark)), 1):
        run = next(mark.iterancestors())
        run.addnext(_run(run, f"^{numeral(number, style)}"))
        if (paragraph := notes.get(attribute(mark, "id"))) is not None:
            _prefix(paragraph, f"[{numeral(number, style)}]")


def _prefix(paragraph: Element, label: str | None) -> None:
    if label:
        paragraph.insert(paragraph.find("{*}pPr") is not None, _run(paragraph, f"{label} "))


def _run(neighbour: Element, text: str) -> Element:
    run = child(neighbour, "r")
    _write(child(run, "t"), text)
    return run


def _is_deleted(element: Element) -> bool:
    """Or in the second copy of a text box, which is kept for older programs."""
    return next(element.iterancestors("{*}del", "{*}moveFrom", "{*}Fallback"), None) is not None


def _is_unseen(paragraph: Element) -> bool:
    marks = ("{*}pPr/{*}rPr/{*}del", "{*}pPr/{*}rPr/{*}moveFrom")
    return _is_deleted(paragraph) or any(paragraph.find(mark) is not None for mark in marks)


def _write(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = etree.QName(etree.QName(element).namespace, "t").text, text
    element.set(XML_SPACE, "preserve")
