"""How a script is shown in a terminal."""

import json

from cli.terminal import note, say
from datamill.models.results import RecipeResult, ScriptResult
from datamill.models.runs import Run


def show(run: Run) -> None:
    result = ScriptResult.model_validate(run.result)
    if "recipe" in (run.result or {}):
        _tell_of(RecipeResult.model_validate(run.result), run)
    say(result.stdout, end="")
    if result.declared:
        say(f"result = {json.dumps(result.declared.value, ensure_ascii=False)}")
    for text in filter(None, [result.stderr, result.error.traceback if result.error else ""]):
        note(text.rstrip())


def _tell_of(result: RecipeResult, run: Run) -> None:
    for own, given in result.inputs.items():
        note(f"{given} stands for {own}.", "dim")
    for anomaly in result.anomalies:
        note(f"Check this: {anomaly}", "yellow")
    if result.anomalies or run.error:
        note(f"To have the recipe adapted to these files: datamill repair {run.id}")
