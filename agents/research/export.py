"""A research run as one file that stands alone."""

from collections.abc import Callable

from datamill.models.runs import Run


def as_markdown(run: Run, read_blob: Callable[[str], bytes]) -> str:
    raise NotImplementedError


def as_html(run: Run, read_blob: Callable[[str], bytes]) -> str:
    raise NotImplementedError
