"""How a research run is shown in a terminal, and what is saved of it."""

from collections import Counter
from pathlib import Path

from cli.kinds import analysis
from cli.terminal import note, say
from datamill.client import Client
from datamill.models.events import Event
from datamill.models.research import ResearchResult
from datamill.models.runs import SOME_FAILED, Run


def show(run: Run) -> None:
    result = ResearchResult.model_validate(run.result)
    say(f"\n{result.report}")
    for each in result.sub_questions:
        analysed = f", run {each.run_id}" if each.run_id else ""
        say(f"[{each.number}] {each.question} ({each.status}{analysed})")
    total = len(result.sub_questions)
    note(f"{total - len(result.gaps)} of {total} sub-questions verified, ${run.usage.cost_usd:.4f}", "dim")
    if run.stop_reason == SOME_FAILED:
        note(f"To ask the failed and unverified ones again: datamill retry {run.id}", "yellow")


def save(client: Client, run: Run, folder: Path) -> list[Path]:
    if not run.result:
        return []
    reports = [client.export(run.id, folder / name) for name in ("report.md", "report.html")]
    return reports + client.download(run, folder)


def remark(event: Event) -> tuple[str, str] | None:
    data = event.data
    match event.type:
        case "questions.asked":
            listed = " ".join(f"[{number}] {question}" for number, question in data["questions"].items())
            return f"running {len(data['questions'])} sub-question(s): {listed}", ""
        case "answers.gathered":
            counts = Counter(data["statuses"].values())
            told = ", ".join(f"{count} {status}" for status, count in counts.items())
            return told, "green" if set(counts) == {"verified"} else "yellow"
        case "report.checked" if data["refused"]:
            return f"{data['passed']} passage(s) pass the checks, {data['refused']} do not", "yellow"
        case "report.checked":
            return "every citation and figure passes the checks", "green"
    return analysis.remark(event)
