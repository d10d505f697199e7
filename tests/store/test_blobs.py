import io
import threading
from datetime import timedelta

import pytest
from sqlalchemy import text

from store import files
from store.blobs import Blobs, register
from store.files import Content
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
