"""Row-level security on every table."""

from alembic import op

revision = "0002"
down_revision = "0001"

# A setting reads as '' once the transaction that made it has ended.
USER = "nullif(current_setting('datamill.user_id', true), '')::uuid"
CREDENTIAL = "current_setting('datamill.credential', true)"
WORKER = "(SELECT current_setting('datamill.worker', true) = 'on')"
IN_WORKSPACE = f"workspace_id IN (SELECT id FROM workspaces WHERE user_id = {USER})"

OWNED = {
    "users": f"id = {USER}",
    **dict.fromkeys(["credentials", "workspaces", "runs"], f"user_id = {USER}"),
    **dict.fromkeys(
        ["blobs", "files", "readings", "members", "saved", "memories", "memory_files"], IN_WORKSPACE
    ),
    **dict.fromkeys(
        ["run_files", "run_blobs", "steps", "events", "items", "webhooks", "deliveries"], IN_WORKSPACE
    ),
}
READABLE = {
    "users": f"email = {CREDENTIAL}",
    "credentials": f"digest = {CREDENTIAL}",
    "workers": "true",  # holds only slot counts
}


def upgrade() -> None:
    for table in OWNED | READABLE:
        # FORCE, because the role that serves requests also owns the tables.
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY worker ON {table} USING ({WORKER})")
    for table, condition in OWNED.items():
        op.execute(f"CREATE POLICY owner ON {table} USING ({condition})")
    for table, condition in READABLE.items():
        op.execute(f"CREATE POLICY reader ON {table} FOR SELECT USING ({condition})")
