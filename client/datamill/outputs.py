"""A workflow's steps, with what its result leaves to the events."""

from collections.abc import Iterator

from datamill.errors import DatamillError
from datamill.models.events import Events
from datamill.models.runs import Run
from datamill.models.workflows import StepResult, WorkflowResult, WorkflowStepEnded
from datamill.transport import Transport


def step_results(transport: Transport, run: Run) -> list[StepResult]:
    if run.kind != "workflow":
        raise DatamillError(f"The run's kind is {run.kind}, and only a workflow has outputs of steps.")
    kept = WorkflowResult.model_validate(run.result).steps
    results = {(each.iteration or 0, each.id): each for each in kept}
    for told in _told(transport, run):
        key = (told.iteration or 0, told.id)
        # An attempt that failed has been replaced by its retry, or is in the result.
        if told.status == "succeeded" and (key not in results or results[key].output_omitted):
            results[key] = told
    return sorted(results.values(), key=lambda each: each.iteration or 0)


def _told(transport: Transport, run: Run) -> Iterator[StepResult]:
    after = 0
    while after < run.last_seq:
        events = transport.call(Events, "GET", f"/api/runs/{run.id}/events", params={"after": after}).events
        yield from (StepResult(**event.data) for event in events if event.type == WorkflowStepEnded.type)
        after = events[-1].seq
