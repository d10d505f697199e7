"""The demo: one question, through the whole service."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cli.commands.starting import see_through
from cli.connection import connected
from cli.demo.playback import playback
from cli.embedded.lock import lock, private_folder
from cli.progress import upload
from cli.report import OUTPUT_FOLDER
from cli.stack import for_one_command
from cli.terminal import note, say
from config.settings import Settings, load_settings
from datamill.client import Client

FILES = sorted(Path(__file__).with_name("files").iterdir())
QUESTION = (
    "Which product category lost the largest share of its revenue to refunds? "
    "Chart the share for every category."
)


def show() -> None:
    settings = load_settings()
    live = bool(settings.url or settings.model or settings.anthropic_api_key)
    note(f"Files:    {', '.join(file.name for file in FILES)} (in {FILES[0].parent})")
    note(f"Question: {QUESTION}\n")
    if live:
        note("A model is configured, so this is a live run.\n")
    else:
        note(
            "No model key is set, so the model's replies are played back from a recording made for this one "
            "question.\nAll else is real: the scripts run in the sandbox, and the answer is checked.\n",
            "yellow",
        )
    try:
        with _live() if live else _recorded(settings) as client:
            run = client.ask(QUESTION, upload(client, FILES), memory=False)
            see_through(client, run, as_json=False, out=OUTPUT_FOLDER / "demo", detach=False)
    except SystemExit:
        _suggest()
        raise


@contextmanager
def _live() -> Iterator[Client]:
    """In a workspace of its own, so that the examples never get into the user's own questions."""
    with connected(needs_model=True) as client:
        earlier = next((each for each in client.workspaces() if each.name == "Demo"), None)
        client.workspace_id = (earlier or client.create_workspace("Demo")).id
        yield client


@contextmanager
def _recorded(settings: Settings) -> Iterator[Client]:
    """A stack of its own with default settings, so that no other run can ever get a recorded reply."""
    with (
        tempfile.TemporaryDirectory(prefix="demo-", dir=private_folder(settings.home)) as home,
        playback() as variables,
        lock(Path(home)),
        for_one_command(Settings.model_construct(home=Path(home)), variables) as stack,
        Client(stack.url, stack.token) as client,
    ):
        yield client


def _suggest() -> None:
    program = Path(sys.executable).with_name("datamill")
    if shutil.which("datamill") == str(program):
        command = "datamill"
    else:
        command = shlex.quote(
            str(program.relative_to(Path.cwd()) if program.is_relative_to(Path.cwd()) else program)
        )
    say(
        "\nNow with your own files. Without a key:\n"
        f"  {command} describe sales.xlsx\n"
        f"""  echo 'import documents; print(documents.load_table("sales.xlsx").describe())' """
        f"| {command} script - sales.xlsx\n"
        "With a key:\n"
        "  export ANTHROPIC_API_KEY=...\n"
        f'  {command} ask "Which month had the highest revenue?" sales.xlsx'
    )
