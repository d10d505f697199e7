"""The `script` kind: given Python or a recipe, run over the files. No model."""

from pydantic import BaseModel

from agents.clipping import script_finished
from agents.effects import RunScript
from agents.machine import Finish, Kind, Outcome, Phase, Ports, always
from agents.recipes import running
from datamill.models.recipes import Procedure
from datamill.models.results import ScriptResult
from datamill.models.runs import RunError


class Script(BaseModel):
    code: str | None = None
    recipe: Procedure | None = None
    inputs: dict[str, str] = {}


def execute(state: Script, ports: Ports) -> Outcome:
    if not state.recipe:
        result = ports.perform(RunScript(code=state.code or ""))
        ports.emit(script_finished(result))
        return Finish(result=result.model_dump(), error=_error(result))
    cooked = running.run(state.recipe, state.inputs, ports)
    unfit = RunError(code="recipe_mismatch", message=f"The files do not fit. {' '.join(cooked.mismatches)}")
    return Finish(
        result=cooked.model_dump(),
        stop_reason="needs_review" if cooked.anomalies else "completed",
        error=unfit if cooked.mismatches else _error(cooked),
    )


def _error(result: ScriptResult) -> RunError | None:
    if not result.error:
        return None
    code = f"{result.limit}_limit" if result.limit else "script_error"
    return RunError(code=code, message=f"{result.error.type}: {result.error.message}")


SCRIPT = Kind(
    name="script",
    state=Script,
    phases={"execute": Phase("compute", execute)},
    title=lambda state: state.recipe.name if state.recipe else state.code or "",
    needs_files=lambda state: bool(state.recipe),
    takes_files=always,
)
