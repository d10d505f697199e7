"""The `script` kind: given Python, run over the files. No model."""

from pydantic import BaseModel

from agents.clipping import script_finished
from agents.effects import RunScript
from agents.machine import Finish, Kind, Outcome, Phase, Ports
from datamill.models.runs import RunError


class Script(BaseModel):
    code: str


def execute(state: Script, ports: Ports) -> Outcome:
    result = ports.perform(RunScript(code=state.code))
    ports.emit(script_finished(result))
    if not result.error:
        return Finish(result=result.model_dump())
    code = f"{result.limit}_limit" if result.limit else "script_error"
    error = RunError(code=code, message=f"{result.error.type}: {result.error.message}")
    return Finish(result=result.model_dump(), error=error)


SCRIPT = Kind(
    name="script",
    state=Script,
    phases={"execute": Phase("compute", execute)},
    title=lambda state: state.code,
    takes_files=True,
)
