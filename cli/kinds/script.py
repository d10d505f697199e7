"""How a script is shown in a terminal."""

import json

from cli.terminal import note, say
from datamill.models.results import ScriptResult
from datamill.models.runs import Run


def show(run: Run) -> None:
    result = ScriptResult.model_validate(run.result)
    say(result.stdout, end="")
    if result.declared:
        say(f"result = {json.dumps(result.declared.value, ensure_ascii=False)}")
    for text in filter(None, [result.stderr, result.error.traceback if result.error else ""]):
        note(text.rstrip())
