"""How a replay is shown in a terminal."""

from cli.terminal import say
from datamill.models.results import ReplayResult
from datamill.models.runs import Run


def show(run: Run) -> None:
    result = ReplayResult.model_validate(run.result)
    if not (difference := result.difference):
        say(f"Identical: all {result.steps} step(s) follow from the journal.")
        return
    say(f"Step {difference.step} ({difference.phase}) differs in {difference.where}.")
    say(f"Recorded: {difference.recorded!r}\nReplayed: {difference.replayed!r}")
