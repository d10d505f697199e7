"""How a workflow is shown in a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cli.terminal import busy, note, say
from datamill.models.events import Event
from datamill.models.runs import Run
from datamill.models.workflows import StepResult, WorkflowResult, WorkflowStepEnded

STOPS = {
    "agent_signaled": "The model signalled that it was done",
    "max_iterations": "The loop reached maxIterations",
    "time_budget": "The loop used its time budget",
}


def heading(result: StepResult) -> str:
    parts = [
        f"{result.name}, iteration {result.iteration}" if result.iteration else result.name,
        f": {result.status}",
        "" if result.seconds is None else f" in {result.seconds:.1f} s",
        ", not verified" if result.verified is False else "",
    ]
    return "".join(parts)


@contextmanager
def watcher() -> Iterator[Callable[[Event], None]]:
    """A line for each step of the definition, as it ends."""
    with busy("Working", logged=False) as update:

        def show_event(event: Event) -> None:
            data = event.data
            if event.type == WorkflowStepEnded.type:
                result = StepResult(**data)
                note(heading(result), "red" if result.error else "yellow" if result.verified is False else "")
            elif event.type == "step.finished":
                update(f"Working, ${data['cost_usd']:.4f} so far")
            elif event.type == "run.spawned":
                note(f"Started {data['children']} step(s) as child runs", "dim")

        yield show_event


def show(run: Run) -> None:
    result = WorkflowResult.model_validate(run.result)
    if result.output is not None:
        say(result.output)
    if run.stop_reason in STOPS:
        note(f"{STOPS[run.stop_reason]}, after {result.iterations} iteration(s).")
    if result.unverified:
        note(f"Not verified: what came from {', '.join(result.unverified)}.", "yellow")
    note(
        f"{run.usage.seconds:.1f} s, ${run.usage.cost_usd:.4f}. For each step: datamill outputs {run.id}",
        "dim",
    )
