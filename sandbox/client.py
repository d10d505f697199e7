"""The owner's side of the sandbox."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from sandbox.models import Execution, Limits


class Sandbox:
    def __init__(self, scratch: Path, packages: Sequence[str] = ()) -> None:
        self._scratch, self._packages = scratch, packages

    def start(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(
        self,
        code: str,
        inputs: Mapping[str, Path],
        limits: Limits,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> AbstractContextManager[Execution]:
        raise NotImplementedError
