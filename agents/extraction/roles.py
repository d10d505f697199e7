"""The requests to the model. All files of a batch share the instructions and the schema, which are cached."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from agents.effects import AskModel
from agents.extraction.source import Line
from agents.extraction.state import Work
from agents.roles import templates

PROMPTS = templates("agents.extraction")
MAX_TOKENS = 8000


def request(role: str, work: Work, guidance: Sequence[str], **given: Any) -> AskModel:
    part, schema = work.task.part, json.dumps(work.json_schema, ensure_ascii=False, separators=(",", ":"))
    body = PROMPTS.get_template(f"{role}.md").render(
        document="\n".join(_shown(part.lines)),
        pictured=list(work.pictures or ()),
        guidance=guidance,
        first=part.first,
        last=part.last,
        **given,
    )
    return AskModel(
        role=role,
        tier="standard",
        system=_system(schema, work.locale),
        body=body,
        images=list((work.pictures or {}).values()),
        max_tokens=MAX_TOKENS,
    )


@lru_cache(maxsize=32)
def _system(schema: str, locale: str | None) -> str:
    return PROMPTS.get_template("system.md").render(schema=schema, locale=locale)


def _shown(lines: Sequence[Line]) -> Iterator[str]:
    """Numbers are padded to one width, so that columns stay columns."""
    last, width = Line(0, 0, 0, ""), len(str(lines[-1].number))
    for line in lines:
        if line.number > last.number + 1:
            yield "[lines left out]"
        if line.page != last.page:
            yield f"[page {line.page}]"
        yield f"{line.number:0{width}}|{line.text}" if line.text else "[no text]"
        last = line
