"""How a task is shown in a terminal."""

from cli.kinds import analysis
from cli.terminal import note, say
from datamill.models.events import Event
from datamill.models.runs import Run
from datamill.models.tasks import TaskResult


def show(run: Run) -> None:
    result = TaskResult.model_validate(run.result)
    for action in result.actions:
        cause = f": {action.error.message.splitlines()[-1]}" if action.error else ""
        note(f"{action.node.id} ({action.node.tool or 'sub-task'}) {action.status}{cause}", "dim")
    if result.output:
        say(f"\n{result.output}\n")
    for each in result.judgements:
        say(f"{'Met' if each.met else 'Not met'}: {each.criterion}\n  {each.reason}")
    say("Accepted by the critic." if result.accepted else " ".join(["Not accepted.", *result.anomalies]))
    note(f"{run.usage.rounds} round(s), ${run.usage.cost_usd:.4f}", "dim")


def remark(event: Event) -> tuple[str, str] | None:
    data = event.data
    match event.type:
        case "task.planned":
            nodes = ", ".join(f"{node['id']} ({node['tool'] or 'sub-task'})" for node in data["nodes"])
            return nodes or "no calls", ""
        case "tool.ended" | "tool.refused":
            return f"{data['node']['id']} {data['status']}", "yellow" if data["error"] else ""
        case "task.judged":
            met = sum(each["met"] for each in data["judgements"])
            style = "green" if data["accepted"] else "yellow"
            return f"{met} of {len(data['judgements'])} criteria met", style
        case "task.adapted":
            return f"{data['choice']}: {data['reason']}", "yellow"
    return analysis.remark(event)
