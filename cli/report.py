"""What a run came to, for a person or as JSON."""

from pathlib import Path

from cli import kinds
from cli.terminal import note, say
from datamill.client import Client
from datamill.models.runs import Budget, Run

OUTPUT_FOLDER = Path("datamill-output")
SCRIPT_NAME = "analysis.py"
FAILED, AWAITS_A_PERSON = 1, 3


def report(client: Client, run: Run, *, as_json: bool, out: Path | None = None) -> int:
    """Print the run, save its script and artifacts, and give the exit status."""
    if as_json:
        say(run.model_dump_json(indent=2))
    elif run.result and (show := kinds.part(run.kind, "show")):
        show(run)
    if saved := (kinds.part(run.kind, "save") or _save)(client, run, out or OUTPUT_FOLDER / str(run.id)):
        note("\n".join(["Saved:", *(f"  {path}" for path in saved[:20])]))
        if len(saved) > 20:
            note(f"  and {len(saved) - 20} more")
    if run.status != "succeeded":
        note(_next_step(run), "red" if run.error else "yellow")
        return AWAITS_A_PERSON if run.status in ("needs_human", "paused") else FAILED
    return FAILED if run.kind == "replay" and not (run.result or {})["identical"] else 0


def _save(client: Client, run: Run, folder: Path) -> list[Path]:
    saved = client.download(run, folder)
    if code := (run.result or {}).get("code"):
        path = folder / SCRIPT_NAME
        while path in saved:
            path = path.with_name(f"_{path.name}")
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
        saved.insert(0, path)
    return saved


def _next_step(run: Run) -> str:
    if run.pending:
        reason = run.pending.reason
        option = f"--{reason.replace('_', '-')} N" if reason in Budget.model_fields else '--note "guidance"'
        return (
            f"{run.pending.message}\n"
            f"  To continue: datamill decide {run.id} --approve {option}\n"
            f"  To stop:     datamill decide {run.id} --deny"
        )
    if run.error:
        again = "" if run.kind == "script" else f"\n  To go on from the failed step: datamill retry {run.id}"
        return f"The run failed. {run.error.message}{again}"
    return (
        f"Paused. To continue: datamill resume {run.id}"
        if run.status == "paused"
        else f"The run is {run.status}."
    )
