"""How an analysis is shown in a terminal."""

import json

from cli.terminal import note, say
from datamill.models.events import Event
from datamill.models.results import AnalysisResult
from datamill.models.runs import Run


def show(run: Run) -> None:
    result = AnalysisResult.model_validate(run.result)
    if result.answer is not None:
        gap = "\n" if "\n" in result.answer else " "
        say(f"\nAnswer:{gap}{result.answer}\n\n{result.explanation}\n")
    elif result.declared:
        say(f"\nUnchecked result so far: {json.dumps(result.declared.value, ensure_ascii=False):.2000}\n")
    if result.verified:
        say("Verified: the verifier accepted the script, and the answer and its figures match the output.")
    elif result.answerable:
        say(f"Not verified. {' '.join(result.doubts)}")
    else:
        say(f"Not verified: the files cannot answer this. {' '.join(result.doubts)}".rstrip())
    note(f"{run.usage.rounds} round(s), {run.usage.seconds:.1f} s, ${run.usage.cost_usd:.4f}", "dim")


def remark(event: Event) -> tuple[str, str] | None:
    data = event.data
    match event.type:
        case "files.selected":
            by = {"words": ", chosen by words alone", "words_and_meaning": ", chosen by words and meaning"}
            return f"{data['shown']:,} of {data['total']:,} file(s) described{by.get(data['method'], '')}", ""
        case "memory.recalled":
            return f"recalled: {' | '.join(each['text'] for each in data['memories'])}", ""
        case "plan.updated" if data["dropped"]:
            return f"dropped from step {len(data['steps']) + 1} on", "yellow"
        case "plan.updated":
            return data["steps"][-1], ""
        case "code.written":
            return f"{len(data['code'].splitlines())} lines", ""
        case "script.finished" if data["error"]:
            return f"{data['error']['type']}: {data['error']['message']}", "yellow"
        case "script.finished":
            return f"read {', '.join(data['files_read']) or 'no file'}", ""
        case "verdict.given":
            style = "green" if data["verdict"] == "sufficient" else "yellow"
            return f"{data['verdict']}: {data['reason']}", style
    return None
