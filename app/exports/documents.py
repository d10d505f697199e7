"""A run other than a batch as Markdown, a page, a notebook or an archive."""

import base64
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

from agents.clipping import as_json
from agents.research import export as research
from agents.research import markdown
from agents.research.report import title
from datamill.models.results import AnalysisResult, Artifact
from datamill.models.runs import Run

Locate = Callable[[str], Path]

CHARTS = ("image/png", "image/jpeg")
MOST_CHART_BYTES = 30 << 20
HOW_TO_RUN = (
    "Run this in Datamill's Python environment, in a folder with the files that it reads. "
    "The ZIP export has them beside it."
)


def as_markdown(run: Run, locate: Locate) -> str:
    if run.kind == "research":
        return research.as_markdown(run, lambda sha256: locate(sha256).read_bytes())
    parts = [*_findings(run), *_charts(run, locate)]
    if code := script_of(run):
        result = AnalysisResult.model_validate(run.result)
        printed = result.stdout + (f"\nresult = {as_json(result.declared.value)}" if result.declared else "")
        parts += ["## Script", markdown.fenced(code, "python"), "## Output", markdown.fenced(printed, "text")]
        parts.append(f"> It read {', '.join(map(markdown.code, result.files_read)) or 'no file'}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def as_html(run: Run, locate: Locate) -> str:
    return research.as_page(run.title, as_markdown(run, locate))


def as_notebook(run: Run, locate: Locate) -> str:
    def cell(kind: str, name: str, source: str) -> dict[str, Any]:
        unrun: dict[str, Any] = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "id": name, "metadata": {}, "source": source, **unrun}

    cells = [
        cell("markdown", "answer", "\n\n".join(filter(None, [*_findings(run), HOW_TO_RUN]))),
        cell("code", "script", script_of(run)),
        *([cell("code", "result", "result")] if (run.result or {}).get("declared") else []),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}, indent=1)


def write_archive(run: Run, locate: Locate, inputs: Mapping[str, str], out: IO[bytes]) -> None:
    """`inputs` has the hashes of the files that its script read, which go where it looks for them."""
    texts = {"report.md": as_markdown(run, locate), "report.html": as_html(run, locate)}
    texts["run.json"] = run.model_dump_json(indent=2)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if code := script_of(run):
            for name, text in {"analysis.py": code, "analysis.ipynb": as_notebook(run, locate)}.items():
                texts[f"work/{'_' * (name in inputs)}{name}"] = text
        for name, text in texts.items():
            archive.writestr(name, text)
        blobs = {f"work/{name}": sha256 for name, sha256 in inputs.items()}
        blobs |= {f"artifacts/{each.name}": each.sha256 for each in _artifacts(run)}
        for name, sha256 in blobs.items():
            archive.write(locate(sha256), name)


def script_of(run: Run) -> str:
    recipe = run.input.get("recipe") or {}
    return str((run.result or {}).get("code") or run.input.get("code") or recipe.get("code") or "")


def _findings(run: Run) -> list[str]:
    result = run.result or {}
    standing = f"> Datamill run `{run.id}`, {run.created_at:%Y-%m-%d}: `{run.stop_reason or run.status}`."
    parts = [f"# {markdown.text(title(run.title) if run.kind != 'script' else 'Script')}", standing]
    if (asked := run.input.get("question") or run.input.get("objective")) and asked != run.title:
        parts.append(f"> {markdown.text(asked)}")
    if answer := result.get("answer"):
        parts += ["## Answer", markdown.table(answer) if answer.startswith("|") else markdown.text(answer)]
    doubts = [
        *result.get("doubts", []),
        *result.get("anomalies", []),
        *([run.error.message] if run.error else []),
    ]
    parts += [f"**Not verified.** {markdown.text(' '.join(doubts))}"] if doubts else []
    if run.kind == "workflow" and not result.get("output"):  # It has not finished, but its steps may have.
        for step in (step for step in result.get("steps", []) if step["output"]):
            parts += [f"## {markdown.text(step['name'])}", markdown.prose(step["output"])]
    return [*parts, markdown.prose(result.get("explanation") or result.get("output") or "")]


def _artifacts(run: Run) -> list[Artifact]:
    return [Artifact.model_validate(each) for each in (run.result or {}).get("artifacts", [])]


def _charts(run: Run, locate: Locate) -> list[str]:
    parts, room = [], MOST_CHART_BYTES
    for each in _artifacts(run):
        if each.media_type in CHARTS and (room := room - each.size) >= 0:
            content = base64.b64encode(locate(each.sha256).read_bytes()).decode()
            parts.append(f"![Chart](data:{each.media_type};base64,{content})")
        else:
            parts.append(f"It also wrote {markdown.code(each.name)}.")
    return parts
