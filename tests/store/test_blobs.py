import io
import os
import threading
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import text

from store import files
from store.blobs import Blobs, register
from store.files import Content
from store.ids import new_id
from tests.kit.waiting import until

NOW = timedelta(0)


@pytest.fixture
def blobs(tmp_path):
    return Blobs(tmp_path)


def put(database, blobs, workspace_id, content):
    with blobs.drafted(io.BytesIO(content)) as draft:
        database.call(register, workspace_id, [draft.blob])
        blobs.place(workspace_id, [draft])
    return blobs.path(workspace_id, draft.blob.sha256)


def test_only_unused_blobs_are_collected_and_only_after_the_grace_period(database, blobs, workspace):
    used, unused = (put(database, blobs, workspace[1], content) for content in (b"used", b"unused"))
    database.call(files.add_files, workspace[1], [Content("a", used.name, 4)])
    with database.transaction() as transaction:
        blobs.collect(transaction)
    assert unused.exists()
    with database.transaction() as transaction:
        blobs.collect(transaction, NOW)
    assert (used.read_bytes(), unused.exists()) == (b"used", False)


def test_bytes_uploaded_while_their_blob_is_collected_are_kept(database, blobs, workspace):
    path = put(database, blobs, workspace[1], b"again")
    upload = threading.Thread(target=put, args=(database, blobs, workspace[1], b"again"))
    with database.transaction() as transaction:
        blobs.collect(transaction, NOW)
        upload.start()
        until(lambda: transaction.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted")))
    upload.join()
    assert path.read_bytes() == b"again"


def test_bytes_are_synced_before_they_get_their_name_and_folders_after(blobs, monkeypatch):
    synced, workspace_id = [], new_id()

    def fsync(descriptor):
        synced.append((Path(f"/proc/self/fd/{descriptor}").readlink(), all(map(Path.exists, places))))

    monkeypatch.setattr(os, "fsync", fsync)
    with ExitStack() as held:
        drafts = [held.enter_context(blobs.drafted(io.BytesIO(content))) for content in (b"a", b"b")]
        places = [blobs.path(workspace_id, draft.blob.sha256) for draft in drafts]
        blobs.place(workspace_id, drafts)
    folders = {(folder, True) for place in places for folder in place.parents[:3]}
    assert set(synced) == {(draft.path, False) for draft in drafts} | folders
