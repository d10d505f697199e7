"""Keeps the charts that a script draws and does not save."""

import functools
import itertools
import os
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure


class Figures:
    """Takes over `show` and `savefig` for the rest of this process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shown: list[Figure] = []
        self._saved: set[Figure] = set()
        save = Figure.savefig

        @functools.wraps(save)
        def save_and_note(figure: Figure, *arguments: Any, **options: Any) -> None:
            save(figure, *arguments, **options)
            self._saved.add(figure)

        for owner, name, replacement in (
            (Figure, "savefig", save_and_note),
            (Figure, "show", lambda figure, warn=True: self._shown.append(figure)),
            (plt, "savefig", lambda *arguments, **options: self._current().savefig(*arguments, **options)),
            (plt, "show", lambda *_, **__: self._show()),
        ):
            setattr(owner, name, replacement)

    def save_unsaved(self) -> None:
        self._show()
        paths = (self._folder / f"figure-{number}.png" for number in itertools.count(1))
        for figure in self._shown:
            if figure not in self._saved and len(figure.get_children()) > 1:  # more than the background
                figure.savefig(next(path for path in paths if not os.path.lexists(path)), bbox_inches="tight")

    def _show(self) -> None:
        """Like closing the windows: the next plot starts a new figure."""
        self._shown += [plt.figure(number) for number in plt.get_fignums()]
        plt.close("all")

    def _current(self) -> Figure:
        """`plt.savefig` straight after `plt.show` means the figure just shown, not a blank one."""
        return self._shown[-1] if self._shown and not plt.get_fignums() else plt.gcf()
