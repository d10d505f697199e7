"""File names: relative paths that are safe to lay out in a script's working directory."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

from store.errors import Invalid

READINGS_FOLDER = ".readings"
MAX_NAME_BYTES = 1024
MAX_PART_BYTES = 255


def clean_name(given: str) -> str:
    # macOS sends accents decomposed, and nobody would type them that way in a script.
    name = unicodedata.normalize("NFC", given).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if re.match(r"/|[A-Za-z]:/", name):
        raise Invalid("The name is an absolute path. Send a relative one, such as 2024/report.csv.")
    if ".." in parts:
        raise Invalid("The name holds '..'. Send a path that stays inside its folder.")
    if not parts:
        raise Invalid("The file has no name. Give it one.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Invalid("The name holds a control character. Rename the file.")
    if len(name.encode()) > MAX_NAME_BYTES or any(len(part.encode()) > MAX_PART_BYTES for part in parts):
        raise Invalid(
            f"The name is over {MAX_NAME_BYTES} bytes, or a part over {MAX_PART_BYTES}. Shorten it."
        )
    if parts[0] == READINGS_FOLDER:
        raise Invalid(f"The name {READINGS_FOLDER} is reserved. Rename the folder.")
    return "/".join(parts)


def check_fit_together(names: Collection[str]) -> None:
    counts = Counter(names)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise Invalid(
            f"Two different files are named {twice[0]!r}. Delete one, or choose the files with file_ids."
        )
    for folder in {name.rpartition("/")[0] for name in names}:
        for path in (PurePosixPath(folder), *PurePosixPath(folder).parents):
            if str(path) in counts:
                raise Invalid(f"{str(path)!r} names both a file and a folder. Rename one, or leave it out.")
