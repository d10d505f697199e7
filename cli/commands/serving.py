"""Running the service: all of it, or one process."""

import logging
import signal
import sys
from typing import Literal

import click


def _start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")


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
    from cli.terminal import note, say
    from config.settings import load_settings

    settings = load_settings()
    _start_logging()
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
    from config.settings import load_settings

    _start_logging()
    Server(load_settings(), f"[{host}]:{port}" if ":" in host else f"{host}:{port}", processes).run()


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
    from config.settings import load_settings
    from workers.process import run_worker

    _start_logging()
    settings = load_settings()
    sys.exit(run_worker(settings, queue, slots or getattr(settings, f"{queue}_slots")))


@click.command()
def migrate() -> None:
    """Make or update the database's tables."""
    from cli.connection import database_url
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


COMMANDS = [demo, up, web, worker, migrate]
