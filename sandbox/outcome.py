"""Turns what was seen of a script into an `Execution`."""

import re
import signal
import site
import sysconfig
from collections.abc import Collection, Sequence
from pathlib import Path

from sandbox import report, usage
from sandbox.folder import RunFolder
from sandbox.models import Execution, Limit, Limits, ScriptError
from sandbox.supervisor import Ending

PYTHON_FOLDERS = (*site.getsitepackages(), sysconfig.get_path("stdlib"))
ERROR_CHARACTERS = 20_000
LIMIT_MESSAGES: dict[Limit, str] = {
    "time": "The script ran past the time limit of {seconds:g} seconds. Do less work, or vectorise it.",
    "memory": "The script went over the memory limit of {memory_mb:,} MB. Read fewer columns, or in chunks.",
    "output": "The script printed more than the output limit of {output_bytes:,} bytes. Print a summary.",
    "disk": "The script wrote more than the disk limit of {disk_mb:,} MB. Write less.",
    "files": "The script went over the limit of {files:,} files and folders, or nested them too deeply.",
    "threads": "The script started more than the limit of {threads:,} threads. Use a small pool.",
}
# The last words of C++, Rust, OpenBLAS and glibc when they cannot allocate.
ALLOCATION_FAILED = re.compile(rb"bad_alloc|memory allocation.{0,40} failed|cannot allocate memory", re.I)


def conclude(
    ending: Ending, folder: RunFolder, inputs: Collection[str], limits: Limits, packages: Sequence[str]
) -> Execution:
    said = report.parse(ending.report) if ending.exit_code == 0 else None
    overuse = usage.exceeded(limits, folder, None)
    limit = ending.limit or _limit_behind(ending, said, limits) or overuse
    whole = ending.exit_code is not None and not overuse and limit not in ("disk", "files")
    artifacts = folder.artifacts() if whole else {}
    error = said.error if said else _abrupt_end(ending)
    if limit:
        message = LIMIT_MESSAGES[limit].format(**limits.model_dump())
        error = ScriptError(type="LimitExceeded", message=message, traceback=error.traceback if error else "")
    elif name := _overwritten_input(error, artifacts, inputs):
        message = f"{name!r} is an input file, and inputs are read-only. Write to another name."
        error = ScriptError(
            type="PermissionError", message=message, traceback=error.traceback if error else ""
        )
    hosts = _host_paths(folder, packages)
    if error:
        error = ScriptError(**{key: _without(hosts, text)[:ERROR_CHARACTERS] for key, text in error})
    return Execution(
        stdout=report.clean(ending.stdout.decode(errors="replace")),
        stderr=_without(hosts, report.clean(ending.stderr.decode(errors="replace"))),
        error=error,
        limit=limit,
        result=said.result if said and not error else None,
        artifacts={name: path for name, path in artifacts.items() if name not in inputs},
        seconds=ending.seconds,
    )


def _limit_behind(ending: Ending, said: report.Report | None, limits: Limits) -> Limit | None:
    if said:
        return "memory" if said.out_of_memory else None
    if ending.exit_code == -signal.SIGXFSZ:
        return "disk"
    if ending.exit_code == -signal.SIGKILL and ending.seconds >= limits.seconds:
        return "time"
    return "memory" if ending.exit_code and ALLOCATION_FAILED.search(ending.stderr[-1000:]) else None


def _abrupt_end(ending: Ending) -> ScriptError:
    code = ending.exit_code
    if code is None:
        return ScriptError(type="SandboxError", message="The sandbox stopped under the script. Run it again.")
    if code < 0:
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        return ScriptError(
            type="Crash", message=f"The script was ended by {name} ({signal.strsignal(-code)})."
        )
    return ScriptError(type="Crash", message=f"The script's process exited with status {code} and no report.")


def _overwritten_input(
    error: ScriptError | None, artifacts: Collection[str], inputs: Collection[str]
) -> str | None:
    """An input that the script was refused to write, or whose link it replaced by a rename."""
    if error and "Permission denied" in error.message:
        named = [name for name in inputs if name in error.message]
        return max(filter(lambda name: _quotes(error.message, name), named), key=len, default=None)
    return next((name for name in artifacts if name in inputs), None)


def _quotes(message: str, name: str) -> bool:
    return bool(re.search(rf"""(['"]|['"]\./|/work/|/inputs/){re.escape(name)}['"]""", message))


def _host_paths(folder: RunFolder, packages: Sequence[str]) -> list[str]:
    roots = {
        *PYTHON_FOLDERS,
        *(str(Path(package).parent) for package in (*packages, str(Path(__file__).parent))),
    }
    roots |= {str(folder.work), str(folder.view), str(folder.root)}
    return sorted(roots, key=len, reverse=True)


def _without(folders: Sequence[str], text: str) -> str:
    for folder in folders:
        if folder in text:  # Only at the start of a path: a checkout at /app is no part of "data/app/x".
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}/", "", text)
    return text
