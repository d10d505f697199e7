"""The exports: whatever files, models and users say stays text."""

import base64
import re
from datetime import UTC, datetime
from uuid import uuid4

import lxml.html
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.analysis.answers import written
from agents.research import markdown
from agents.research.checks import check
from agents.research.export import as_markdown, as_page
from agents.research.report import answer_of, result_of
from datamill.models.results import Declared
from datamill.models.runs import Run
from tests.agents.research.scripted import CHART, research, verified

VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])  # It trusts HTML, as many do.
TAGS = {"div", "main", "h1", "h2", "h3", "h4", "p", "ul", "li", "blockquote", "strong", "em", "code", "pre"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "a", "img"}
PIECES = [
    *"\\`*_[]()<>!|#&:~-=+\"' \n\r\t",
    *["\n\n", "```", "~~~", "**", "    ", "word", "1.", " [1]", "[1]: ", "&lt;", "&#96;", "\\[", "\u2028"],
    *["<script>go()</script>", "<img src=x onerror=go()>", "<!--", "</title>", "<h2>Sources</h2>"],
    *["![a](https://example.com/a.png)", "[a](javascript:go())", "<https://example.com>", "(//example.com)"],
    *["\n| a | b |\n|-|-|\n| ", f"![Chart]({CHART.name})", "![Chart](data:image/png;base64,AAAA)"],
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
DATA_URL = f"data:image/png;base64,{base64.b64encode(b'PNG').decode()}"


def exports(state, text="", status="succeeded"):
    state.draft = check(text, state).draft
    run = Run.model_construct(
        id=uuid4(),
        status=status,
        created_at=datetime(2025, 1, 2, tzinfo=UTC),
        input={"question": state.question},
        result=result_of(state).model_dump(mode="json"),
    )
    text = as_markdown(run, lambda _: b"PNG")
    return text, lxml.html.document_fromstring(as_page(run.input["question"], text))


def viewed(text):
    return lxml.html.fragment_fromstring(VIEWER.render(text), create_parent="div")


def assert_only_our_markup(root, charts):
    assert {each.tag for each in root.iter()} <= TAGS
    assert {name for each in root.iter() for name in each.attrib} <= {"href", "src", "alt", "id", "class"}
    assert set(root.xpath(".//@src")) <= charts
    assert all(re.fullmatch("#sub-question-[12]", link) for link in root.xpath(".//@href"))


@given(MARKUP, MARKUP, MARKUP)
@example("[1]", "![a](https://example.com/a.png)", "<script>go()</script> [1](//example.com)")
def test_no_text_becomes_markup_in_the_report_or_either_export(asked, data, writing):
    asked += "?"
    evidence = {"explanation": data, "code": f"x{data}", "stdout": data, "files_read": [data]}
    state = research(
        verified(data, asked, artifacts=[CHART], **evidence),
        {"question": asked, "status": "failed", "error_code": "malformed", **evidence},
        question=f"Why {asked}",
    )
    text, page = exports(
        state, f"{writing} [1]\n\n## {writing}\n\n- [1]{writing}\n\n![{writing}]({CHART.name})"
    )

    assert_only_our_markup(viewed(result_of(state).report), {CHART.name})
    for root in (viewed(text), page.find(".//main")):
        assert_only_our_markup(root, {DATA_URL})
        assert len(root.xpath(".//img")) == 1
        assert len(root.xpath(".//pre")) == 4
        assert [each.text for each in root.xpath(".//h3")][-2:] == ["Sub-question 1", "Sub-question 2"]
    assert [each.tag for each in page.head] == ["meta", "meta", "meta", "title", "style"]
    assert page.xpath("//@id") == ["sub-question-1", "sub-question-2"]


def as_shown(text):
    return " ".join(text.replace("`", "'").split())


@given(MARKUP)
def test_escaped_text_reads_as_it_was_written(text):
    assert viewed(markdown.text(text)).text_content().strip() == as_shown(text)


@given(st.lists(st.tuples(MARKUP, MARKUP), min_size=1, max_size=3))
def test_a_table_of_data_keeps_each_cell_as_it_is(rows):
    answer = written(
        Declared(type="table", value={"columns": ["a", "b"], "rows": list(map(list, rows))}), None
    )
    table = viewed(answer_of(research(verified(answer)).sub_questions[0]))
    assert [cell.text_content() for cell in table.iter("td")] == [as_shown(c) for row in rows for c in row]


def test_addresses_are_put_in_code_where_no_viewer_links_them():
    assert markdown.text("See https://example.com/a, www.example.com or (me@example.com).") == (
        "See `https://example.com/a`, `www.example.com` or (`me@example.com`)."
    )


def test_a_citation_leads_to_the_script_and_its_output():
    state = research(verified("300", code="result = total()", stdout="total 300", artifacts=[CHART]))
    _, page = exports(state, f"It is 300 [1].\n\n![Sales]({CHART.name})")

    assert page.xpath("//p[1]/a/@href")[0] == "#sub-question-1"
    after = page.get_element_by_id("sub-question-1").itersiblings("pre")
    assert [each.text_content() for each in after] == ["result = total()\n", "total 300\n"]
    assert page.xpath("//h2[.='Sources']/preceding::img/@src") == [DATA_URL]


def test_a_chart_of_any_name_is_shown():
    chart = CHART.model_copy(update={"name": "sub-question-1/größe (50%) [a].png"})
    _, page = exports(research(verified("300", artifacts=[chart])))
    assert page.xpath("//h2[.='Sources']/preceding::img/@src") == [DATA_URL]


def test_an_unfinished_report_says_so():
    text, _ = exports(research({"question": "How much?"}), status="cancelled")
    assert "This report is unfinished" in text
    assert "Its answer has not been gathered." in text
