"""A research run as one file that stands alone: the report, its charts, and each citation's evidence."""

import base64
import hashlib
import re
from collections.abc import Callable
from html import escape
from importlib.resources import files
from urllib.parse import unquote

from markdown_it import MarkdownIt

from agents.analysis.charts import charts_in
from agents.research import markdown
from agents.research.report import answer_of, title, why_a_gap
from datamill.models.research import ResearchResult, SubQuestion
from datamill.models.runs import Run

STYLE = files("agents.research").joinpath("report.css").read_text(encoding="utf-8")
STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
POLICY = (
    f"default-src 'none'; img-src data:; style-src 'sha256-{STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)
# The first two alternatives pass over escapes and code, where brackets are text.
MARKUP = re.compile(r"\\.|`[^`]*`|!\[Chart\]\((?P<chart>[^)]*)\)|\[(?P<cited>[0-9]+)\]")
OUR_TARGETS = re.compile(r"#sub-question-[0-9]+$|data:image/(?:png|jpeg);base64,")


class Renderer(MarkdownIt):
    """A second guard: were a link to get into the Markdown, it would still be text in the page."""

    def validateLink(self, url: str) -> bool:
        return bool(OUR_TARGETS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url


RENDERER = Renderer("commonmark", {"html": False}).enable("table")


def as_markdown(run: Run, read_blob: Callable[[str], bytes]) -> str:
    result = ResearchResult.model_validate(run.result)
    waiting = {chart.name: chart for each in result.sub_questions for chart in charts_in(each.artifacts)}

    def embedded(name: str) -> str:
        """Each chart once, so that the file is no larger than its parts."""
        if not (chart := waiting.pop(name, None)):
            return ""
        content = base64.b64encode(read_blob(chart.sha256)).decode()
        return f"![Chart](data:{chart.media_type};base64,{content})"

    def linked(found: re.Match[str]) -> str:
        if found["cited"]:
            return f"[\\[{found['cited']}\\]](#sub-question-{found['cited']})"
        return embedded(unquote(found["chart"])) if found["chart"] else found[0]

    heading, _, body = MARKUP.sub(linked, result.report).partition("\n")
    parts = [heading, _standing(run, result), body.strip(), "## Sources" if result.sub_questions else ""]
    for each in result.sub_questions:
        parts += _evidence(each, [embedded(chart.name) for chart in charts_in(each.artifacts)])
    return "\n\n".join(filter(None, parts)) + "\n"


def as_page(subject: str, text: str) -> str:
    page = RENDERER.render(text)
    # Text is escaped by now, so these can only be our own tags.
    report, heading, sources = page.rpartition("<h2>Sources</h2>")
    sources = re.sub(r"<h3>(?=Sub-question ([0-9]+)</h3>)", r'<h3 id="sub-question-\1">', sources)
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title(subject))}</title>\n<style>{STYLE}</style>\n</head>\n"
        f"<body>\n<main>\n{report}{heading}{sources}</main>\n</body>\n</html>\n"
    )


def _standing(run: Run, result: ResearchResult) -> str:
    total, question = len(result.sub_questions), " ".join(run.input["question"].split())
    told = (
        f"> {total - len(result.gaps)} of {total} sub-questions verified. "
        f"Datamill run `{run.id}`, {run.created_at:%Y-%m-%d}."
    )
    if run.status != "succeeded":
        told += f" **This report is unfinished: the run's status is `{run.status}`.**"
    return told if title(question) == question else f"{told}\n>\n> {markdown.text(question)}"


def _evidence(part: SubQuestion, charts: list[str]) -> list[str]:
    verdict = answer_of(part) if part.status == "verified" else f"**Gap.** {why_a_gap(part)}"
    parts = [f"### Sub-question {part.number}", f"**{markdown.text(part.question)}**"]
    parts += ["#### Answer", verdict, markdown.prose(part.explanation), *charts]
    unchecked = "" if part.status == "verified" else ", not verified"
    if part.code:
        parts += [f"#### Script{unchecked}", markdown.fenced(part.code, "python")]
        parts += [f"#### Output{unchecked}", markdown.fenced(part.stdout or "(nothing was printed)", "text")]
    if part.run_id:
        read = ", ".join(map(markdown.code, part.files_read)) or "no file"
        parts.append(f"> Analysis `{part.run_id}` read {read}.")
    return parts
