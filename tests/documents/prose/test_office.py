import datetime as dt
import io

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from documents import limits, load_table, load_text, reading
from tests.documents.prose.making import compound, described, grids, picture, repacked, written

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_file(folder, body="", document=None):
    document = document or docx.Document()
    for element in list(parse_xml(f"<w:body {nsdecls('w', 'm', 'r', 'wp', 'a')}>{body}</w:body>")):
        document.element.body.sectPr.addprevious(element)
    document.save(folder / "file.docx")
    return folder / "file.docx"


def linking(kind, target):
    link = f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
    return lambda xml: xml.replace("</Relationships>", f"{link}</Relationships>")


def slides(count):
    deck = pptx.Presentation()
    return deck, [deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(count)]


def write_on(slide, text):
    slide.shapes.add_textbox(0, 0, 9, 9).text = text


def deck_file(folder, deck):
    deck.save(folder / "deck.pptx")
    return folder / "deck.pptx"


def test_headers_footers_footnotes_and_comments_are_read(tmp_path):
    document = docx.Document()
    section = document.sections[0]
    section.different_first_page_header_footer = True
    section.header.paragraphs[0].text, section.footer.paragraphs[0].text = (
        "Contract 17",
        "Registered in Leeds",
    )
    section.first_page_header.paragraphs[0].text = "Letterhead"
    document.add_comment(document.add_paragraph("Terms").runs, "Too vague", author="Legal")
    path = word_file(
        tmp_path, f'<w:p>{run("Fee 100")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>', document
    )
    note = f'<w:footnote w:id="2"><w:p>{run("Before tax")}</w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    repacked(
        path,
        {"word/footnotes.xml": notes, "word/_rels/document.xml.rels": linking("footnotes", "footnotes.xml")},
    )
    text = load_text(path)
    for seen in (
        "Contract 17",
        "Letterhead",
        "Registered in Leeds",
        "Too vague",
        "Fee 100^1",
        "[1] Before tax",
    ):
        assert seen in text


def test_clauses_have_the_numbers_that_word_shows(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate(
            [("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = f"""<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/>{again}</w:num></w:numbering>"""
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{at}"/>'
        f'<w:numId w:val="{listed}"/></w:numPr></w:pPr>{run("x")}</w:p>'
        for listed, at in [(1, 0), (1, 1), (1, 2), (1, 2), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    text = load_text(repacked(word_file(tmp_path, body), {"word/numbering.xml": numbering}))
    assert text.split()[::2] == ["I.", "I.1", "(a)", "(b)", "I.2", "(a)", "II.", "II.1", "I.", "II."]


def test_tracked_changes_count_as_accepted_and_hidden_text_stays_hidden(tmp_path):
    gone = '<w:del w:id="1" w:author="a"><w:r><w:delText>30</w:delText></w:r></w:del>'
    added = f'<w:ins w:id="2" w:author="a">{run("60")}</w:ins>'
    body = f"<w:p>{run('Pay in ')}{gone}{added}{run('!', '<w:vanish/>')}</w:p>"
    description = described(word_file(tmp_path, body))
    assert description.opening == "Pay in 60"
    assert "tracked changes" in description.warnings[0]


def test_fractions_and_ticked_boxes_keep_their_meaning(tmp_path):
    half = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    field = "<w:r><w:fldChar w:fldCharType='begin'><w:ffData><w:checkBox>"
    field += "<w:default w:val='0'/><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
    field += "<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType='end'/></w:r>"
    body = f'<w:p><m:oMath>{half}</m:oMath><w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>{field}</w:p>'
    assert load_text(word_file(tmp_path, body)) == "(1/2)☑☒"


def test_a_text_box_is_read_once(tmp_path):
    box = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"
    body = f"""<w:p>{run("Body")}<w:r><mc:AlternateContent xmlns:v="urn:schemas-microsoft-com:vml"
    xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"
    xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><mc:Choice Requires="wps">
    <w:drawing><wp:anchor><a:graphic><a:graphicData><wps:wsp><wps:txbx>{box}</wps:txbx></wps:wsp></a:graphicData>
    </a:graphic></wp:anchor></w:drawing></mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox>
    </v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>"""
    assert load_text(word_file(tmp_path, body)).split() == ["Body", "Boxed"]


def test_a_word_table_with_merged_cells_is_typed(tmp_path):
    document = docx.Document()
    table = document.add_table(0, 3)
    for row in [("Region", "Code", "Sales"), ("North", "01234", "$1,200.50"), ("", "04567", "$80.00")]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    frame = load_table(word_file(tmp_path, document=document))
    assert frame.to_dict("list") == {
        "Region": ["North"] * 2,
        "Code": ["01234", "04567"],
        "Sales": [1200.5, 80],
    }


def test_a_row_that_starts_late_keeps_its_columns(tmp_path):
    def row(texts, properties=""):
        cells = "".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in texts)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>"

    rows = row("abc") + row("23", '<w:gridBefore w:val="1"/>') + row("xyz", '<w:del w:id="1" w:author="a"/>')
    assert grids(word_file(tmp_path, f"<w:tbl>{rows}</w:tbl>")) == [[["a", "b", "c"], ["", "2", "3"]]]


def test_slides_keep_their_numbers_and_notes(tmp_path):
    deck, (first, _, pictured, hidden) = slides(4)
    write_on(first, "Welcome")
    first.notes_slide.notes_text_frame.text = "Mention the delay"
    picture("Chart").save(data := io.BytesIO(), "PNG")
    pictured.shapes.add_picture(data, 0, 0)
    write_on(hidden.shapes.add_group_shape(), "Old prices")
    hidden.element.set("show", "0")
    pages = reading.read(deck_file(tmp_path, deck)).pages
    assert [page.method for page in pages] == ["text", "text", "unreadable", "text"]
    assert pages[0].text == "Welcome\n\nSpeaker notes:\n\nMention the delay"
    assert (pages[1].text, pages[3].text) == ("", "[Hidden slide]\nOld prices")


def test_slides_come_in_the_order_shown(tmp_path):
    deck, made = slides(2)
    for slide, text in zip(made, ("Made first", "Moved up"), strict=True):
        write_on(slide, text)
    deck.element.sldIdLst.insert(0, deck.element.sldIdLst[1])
    assert [page.text for page in reading.read(deck_file(tmp_path, deck)).pages] == ["Moved up", "Made first"]


def test_a_chart_with_gaps_becomes_a_table(tmp_path):
    deck, (_, slide) = slides(2)
    data = CategoryChartData()
    data.categories = [dt.date(2024, month, 1) for month in (1, 2, 3)]
    data.add_series("Sales, net", [1.125, None, 3.375])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 99, 99, data)
    path = deck_file(tmp_path, deck)
    assert "| 2024-02-01 |  |\n| 2024-03-01 | 3.375 |" in load_text(path, 2)
    assert load_table(path)["Sales, net"].fillna(0).tolist() == [1.125, 0, 3.375]


def test_smart_art_is_read(tmp_path):
    deck, _ = slides(1)
    diagram = "http://schemas.openxmlformats.org/drawingml/2006/diagram"
    frame = f"""<p:graphicFrame><a:graphic><a:graphicData uri="{diagram}"><dgm:relIds xmlns:dgm="{diagram}"
    r:dm="diagramData"/></a:graphicData></a:graphic></p:graphicFrame></p:spTree>"""
    data = f"""<dgm:dataModel xmlns:dgm="{diagram}" {nsdecls("a")}><dgm:ptLst><dgm:pt modelId="1"><dgm:t><a:p>
    <a:r><a:t>Plan ahead</a:t></a:r></a:p></dgm:t></dgm:pt></dgm:ptLst></dgm:dataModel>"""
    changes = {
        "ppt/slides/slide1.xml": lambda xml: xml.replace("</p:spTree>", frame),
        "ppt/slides/_rels/slide1.xml.rels": linking("diagramData", "../diagrams/data1.xml"),
        "ppt/diagrams/data1.xml": data,
    }
    assert "Plan ahead" in load_text(repacked(deck_file(tmp_path, deck), changes))


@pytest.mark.parametrize("suffix", ["docx", "pptx"])
def test_bad_office_files_are_refused_with_their_cause(tmp_path, monkeypatch, suffix):
    files = {"docx": word_file(tmp_path, f"<w:p>{run('x')}</w:p>"), "pptx": deck_file(tmp_path, slides(1)[0])}
    whole, other = files.pop(suffix).read_bytes(), files.popitem()[1].read_bytes()
    path = tmp_path / f"bad.{suffix}"
    assert "encrypted" in described(written(path, compound({"EncryptedPackage": b"x"}))).error
    assert "corrupt" in described(written(path, whole[:-200])).error
    assert "suffix" in described(written(path, other)).error
    monkeypatch.setattr(limits, "TREE_BYTES", 1000)
    assert "over the limit" in described(written(path, whole)).error
