"""Running the service: all of it, or one process."""

import signal
import sys
from typing import TYPE_CHECKING, Literal

import click

from cli.connection import database_url
from cli.terminal import note, say

if TYPE_CHECKING:
    from config.settings import Settings


def _settings_and_logs() -> "Settings":
    from config.logs import start_logging
    from config.settings import load_settings

    settings = load_settings()
    start_logging(settings.log_level)
    return settings


def _cooperate() -> None:
    """Before anything imports sockets or threads."""
    from gevent import monkey

    monkey.patch_all()


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default 8000, or a free one if that is taken."
)
@click.option(
    "--workers", type=click.IntRange(1, 64), default=1, show_default=True, help="Workers for each queue."
)
def up(port: int | None, workers: int) -> None:
    """Run the whole service on this machine, on loopback, until Ctrl-C."""
    from cli.embedded.lock import lock
    from cli.owner import sign_in_link
    from cli.stack import Stack

    settings = _settings_and_logs()
    note(f"Starting Datamill from {settings.home}...")
    with lock(settings.home), Stack(settings, port=port, workers=workers, quiet=False).supervised() as stack:
        say(f"Datamill is running at {stack.url}")
        link = sign_in_link(stack.environment["DATABASE_URL"], stack.token)
        note(f"This link signs you in to the console, once and within an hour:\n  {stack.url}{link}")
        note(
            "`datamill token` prints your API key. Ctrl-C stops it; unfinished runs go on at the next start."
        )
        if problem := settings.model_problem():
            note(f"Scripts and descriptions work, but questions do not. {problem}", "yellow")
        try:
            while True:
                signal.pause()
        except KeyboardInterrupt:
            note("Stopping...")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, envvar="PORT")
@click.option("--processes", type=click.IntRange(1), default=1, show_default=True)
def web(host: str, port: int, processes: int) -> None:
    """Serve the API, against DATABASE_URL and REDIS_URL."""
    _cooperate()
    from app.server import Server

    Server(_settings_and_logs(), f"[{host}]:{port}" if ":" in host else f"{host}:{port}", processes).run()


@click.command()
@click.argument("queue", type=click.Choice(["think", "compute"]))
@click.option(
    "--slots",
    type=click.IntRange(1),
    help="Steps at once: by default 200 for think, and a core each for compute.",
)
def worker(queue: Literal["think", "compute"], slots: int | None) -> None:
    """Work one queue: `think` calls models, and `compute` runs scripts and readers."""
    if queue == "think":
        _cooperate()
    from workers.process import run_worker

    settings = _settings_and_logs()
    sys.exit(run_worker(settings, queue, slots or getattr(settings, f"{queue}_slots")))


@click.command()
def migrate() -> None:
    """Make or update the database's tables."""
    from config.settings import load_settings
    from store.migrate import migrate

    with database_url(load_settings(), check=False) as url:
        migrate(url)
    click.echo("The database is up to date.", err=True)


@click.command()
def demo() -> None:
    """Answer a question about three messy example files. It needs no model key."""
    from cli.demo.showing import show

    show()


@click.command()
def doctor() -> None:
    """Check the servers, the sandbox, the storage and the model, which gets one short request."""
    from cli.doctor import CHECKS
    from cli.embedded.errors import EmbeddedError
    from config.errors import SetupError
    from config.settings import load_settings

    settings, failed = load_settings(), False
    for check in CHECKS:
        try:
            say(f"ok    {check.__name__:9} {check(settings)}")
        except (SetupError, EmbeddedError, OSError) as fault:
            say(f"FAIL  {check.__name__:9} {fault}")
            failed = True
    sys.exit(failed)


COMMANDS = [demo, up, web, worker, migrate, doctor]
