"""What a home keeps for its owner alone: secrets made on first need, and the running stack's address."""

import os
import secrets
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

OWNER_EMAIL = "owner@localhost"
KEY_FILE = "owner.key"
ADDRESS_FILE = "server.json"
LINK_LIFETIME = timedelta(hours=1)


def write_privately(path: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w") as file:
        file.write(text)
    Path(draft).replace(path)


def _kept(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def secret_key(home: Path) -> str:
    if not _kept(path := home / "secret.key"):
        write_privately(path, secrets.token_hex(32))
    return _kept(path)


def owner_key(home: Path, database_url: str) -> str:
    """The local owner's API key. A new one is made if the last was revoked."""
    from store import accounts, credentials
    from store.database import WorkerDatabase
    from store.ids import new_id

    key, database = _kept(home / KEY_FILE), WorkerDatabase(database_url)
    with database.transaction() as transaction:
        if not credentials.holder(transaction, "key", key):
            owner = accounts.find_user(transaction, OWNER_EMAIL)
            owner_id = owner.id if owner else new_id()
            if not owner:
                accounts.add_user(transaction, owner_id, OWNER_EMAIL, None)
            key = credentials.issue(transaction, owner_id, "key", "Local owner").key
            write_privately(home / KEY_FILE, key)
    database.close()
    return key


def sign_in_link(database_url: str, key: str) -> str:
    """What follows the server's address. A fragment is never sent, so no log or proxy sees the token."""
    from store import credentials
    from store.database import WorkerDatabase

    with closing(WorkerDatabase(database_url)) as database, database.transaction() as transaction:
        owner_id = credentials.holder(transaction, "key", key)
        assert owner_id, "`owner_key` gives a key that is valid"
        return f"/#link={credentials.issue(transaction, owner_id, 'link', lifetime=LINK_LIFETIME).key}"
