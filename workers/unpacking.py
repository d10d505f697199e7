"""Turns the members of archives and mails into files."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from uuid import UUID

from datamill.models.runs import MAX_RUN_FILES
from documents.rendering import member_path
from sandbox import Cancelled
from store import files, readings
from store.errors import Invalid
from store.files import Content
from store.names import clean_name
from store.readings import Key
from workers.reading import MB, Reader
from workers.services import Services

CONTAINERS = (".zip", ".eml", ".msg")
MAX_DEPTH = 4


def unpack(reader: Reader, contents: Sequence[Content]) -> list[Content]:
    """The members of these files, and theirs in turn. Raises Invalid past a limit."""
    call, found = reader.services.database.call, list[Content]()
    most_bytes = 2 * reader.services.settings.max_file_mb * MB
    level = [content for content in contents if Key.of(content).suffix in CONTAINERS]
    for _ in range(MAX_DEPTH):
        inner = []
        for container in level:
            if reader.read([container])[container].description["members"]:
                members = call(readings.members_of, reader.workspace_id, container.sha256)
                inner += [
                    member._replace(name=clean_name(member_path(container.name, member.name)))
                    for member in members
                ]
            if (
                len(found) + len(inner) > MAX_RUN_FILES
                or sum(each.size for each in found + inner) > most_bytes
            ):
                limits = f"{MAX_RUN_FILES:,} files or {most_bytes // MB:,} MB"
                raise Invalid(f"With {container.name}, the archives unpack to over {limits}. Split them.")
        found += inner
        if not (level := [content for content in inner if Key.of(content).suffix in CONTAINERS]):
            return found
    raise Invalid(
        f"{level[0].name} lies more than {MAX_DEPTH} archives deep. Unpack it and upload its files."
    )


def read_uploads(services: Services, file_ids: Sequence[UUID], stopping: Callable[[], bool]) -> None:
    """Read new files ahead of need, and list the members of archives as files of the workspace."""
    uploads = services.database.call(files.find_files, file_ids)
    for workspace_id in {file.workspace_id for file in uploads}:
        reader = Reader(services, workspace_id, stopping)
        own = {
            file.id: Content(file.name, file.sha256, file.size)
            for file in uploads
            if file.workspace_id == workspace_id
        }
        with suppress(Cancelled):
            reader.read_ahead(list(own.values()))
            for file_id, content in own.items():
                with suppress(Invalid):  # A run that is given this archive says what is wrong with it.
                    if members := unpack(reader, [content]):
                        added = services.database.call(files.add_files, workspace_id, members, file_id)
                        services.broker.ask_to_read([file.id for file in added])
