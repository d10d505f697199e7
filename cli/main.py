"""The `datamill` command. Commands import what they need when they run, so that it starts quickly."""

import atexit
import gc
import signal
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from cli import commands
from cli.embedded.errors import EmbeddedError
from config.errors import SetupError
from datamill.errors import DatamillError

INTERRUPTED = 130


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough.
        except (SetupError, EmbeddedError, DatamillError, OSError) as error:
            raise click.ClickException(_told(error)) from None
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except ValueError as error:
            from pydantic import ValidationError

            from datamill.models.base import faults

            if isinstance(error, ValidationError):
                raise click.UsageError(faults(error)) from None
            raise


def _told(error: Exception) -> str:
    from cli.terminal import harmless

    return harmless(str(error))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="datamill")
def datamill() -> None:
    """Turn piles of files into checked answers."""


for module in iter_modules(commands.__path__):
    for command in getattr(import_module(f"{commands.__name__}.{module.name}"), "COMMANDS", []):
        datamill.add_command(command)


def main() -> None:
    # Imports make many objects and no garbage, and looking for some at the start and the end takes 50 ms.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Each ends a command as Ctrl-C does, so that whatever it started is stopped in order.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    datamill(prog_name="datamill")
