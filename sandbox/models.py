"""What goes into a script's run and what comes out."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Limit = Literal["time", "memory", "output", "disk", "files", "threads"]


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    seconds: float = Field(default=120, gt=0, allow_inf_nan=False)
    memory_mb: int = Field(default=4096, gt=0)
    output_bytes: int = Field(default=1_000_000, gt=0)  # stdout and stderr together
    disk_mb: int = Field(default=512, gt=0)
    files: int = Field(default=1000, gt=0)  # files and folders the script makes
    threads: int = Field(default=256, gt=0)


class Declared(BaseModel):
    """The script's `result` variable as plain JSON. A table is `{"columns": [...], "rows": [[...]]}`."""

    type: Literal["number", "text", "list", "table"]
    value: JsonValue
    truncated: bool = False


class ScriptError(BaseModel):
    type: str
    message: str
    traceback: str = ""


class Execution(BaseModel):
    """One run of a script. It succeeded if `error` is None; a `limit` always comes with an `error`."""

    stdout: str = ""
    stderr: str = ""
    error: ScriptError | None = None
    limit: Limit | None = None
    result: Declared | None = None
    files_read: list[str] = []
    artifacts: dict[str, Path] = {}
    seconds: float = 0
