"""The declared schema. Foreign keys ignore row-level security, so each one includes the workspace."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    MetaData,
    Numeric,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
    text,
)

from store.ids import new_id

metadata = MetaData()

# `json`, not `jsonb`: it keeps key order and the spelling of numbers, which a replay depends on.
Json = JSON(none_as_null=True)
Time = DateTime(timezone=True)
Dollars = Numeric(18, 9, asdecimal=False)


def _id() -> Column[Any]:
    return Column("id", Uuid, primary_key=True, default=new_id)


def _required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _stamp(name: str = "created_at") -> Column[Any]:
    return Column(name, Time, nullable=False, server_default=func.now())


def _owner(table: str, *, primary_key: bool = False) -> Column[Any]:
    owner = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Uuid, owner, nullable=False, primary_key=primary_key)


def _in_workspace(column: str, table: str, target: str, **options: Any) -> ForeignKeyConstraint:
    targets = [f"{table}.workspace_id", f"{table}.{target}"]
    return ForeignKeyConstraint(["workspace_id", column], targets, **options)


def _of_run(name: str, *items: Any) -> Table:
    run = _in_workspace("run_id", "runs", "id", ondelete="CASCADE")
    return Table(name, metadata, _key("run_id", Uuid), _required("workspace_id", Uuid), *items, run)


def _keeps_blob(table: str, column: str) -> tuple[ForeignKeyConstraint, Index]:
    # Deferred, so that deleting a workspace may take its blobs before the rows that use them.
    reference = _in_workspace(column, "blobs", "sha256", deferrable=True, initially="DEFERRED")
    return reference, Index(f"{table}_by_{column}", "workspace_id", column)


users = Table(
    "users",
    metadata,
    _id(),
    Column("email", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    _required("disabled", Boolean, "false"),
    _stamp(),
)

credentials = Table(
    "credentials",
    metadata,
    _id(),
    _owner("user"),
    _required("kind", Text),  # key, refresh or ticket
    Column("digest", Text, nullable=False, unique=True),
    _required("name", Text),  # a key's label, or the run that a ticket opens
    Column("expires_at", Time, index=True),
    _stamp(),
    Index("credentials_by_user", "user_id"),
)

workspaces = Table(
    "workspaces",
    metadata,
    _id(),
    _owner("user"),
    _required("name", Text),
    _required("is_default", Boolean, "false"),
    _stamp(),
    UniqueConstraint("user_id", "id"),
    Index("one_default_workspace", "user_id", unique=True, postgresql_where=text("is_default")),
)

blobs = Table(
    "blobs",
    metadata,
    _owner("workspace", primary_key=True),
    _key("sha256", Text),
    _required("size", BigInteger),
    _stamp("touched_at"),
    Index("blobs_by_age", "touched_at"),
)

files = Table(
    "files",
    metadata,
    _id(),
    _owner("workspace"),
    _required("name", Text),
    _required("sha256", Text),
    _required("size", BigInteger),
    Column("container_id", Uuid, index=True),  # the archive or mail that it was unpacked from
    _stamp(),
    UniqueConstraint("workspace_id", "id"),
    UniqueConstraint("workspace_id", "name", "sha256"),
    _in_workspace("container_id", "files", "id", ondelete="CASCADE"),
    *_keeps_blob("files", "sha256"),
)

readings = Table(
    "readings",
    metadata,
    _key("workspace_id", Uuid),
    _key("sha256", Text),
    _key("suffix", Text),
    _key("version", Integer),
    Column("bundle", Text),  # none when the reader crashed
    Column("description", Json),  # none while the file is being read
    Column("due_at", Time),  # when an unfinished or crashed reading may be tried again
    _required("wants_ocr", Boolean, "false"),
    Index("readings_wanting_ocr", "workspace_id", postgresql_where=text("wants_ocr")),
    _in_workspace("sha256", "blobs", "sha256", ondelete="CASCADE"),
    *_keeps_blob("readings", "bundle"),
)

members = Table(
    "members",
    metadata,
    _key("workspace_id", Uuid),
    _key("container", Text),
    _key("name", Text),
    _required("sha256", Text),
    _required("size", BigInteger),
    _in_workspace("container", "blobs", "sha256", ondelete="CASCADE"),
    *_keeps_blob("members", "sha256"),
)

runs = Table(
    "runs",
    metadata,
    _id(),
    _required("workspace_id", Uuid),
    _required("user_id", Uuid),
    _required("kind", Text),
    _required("title", Text),
    _required("input", Json),
    Column("model", Text),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    Column("forked_from", Uuid),
    Column("traceparent", Text),  # of the request that made its root
    _required("files_of", Uuid),  # the run whose `run_files` it sees: itself or an ancestor
    # Its place in a tree.
    Column("parent_id", Uuid),
    _required("ancestors", ARRAY(Uuid), "{}"),  # the root comes first
    Column("spawned_in", Integer),  # the parent's step
    _required("open_children", Integer, "0"),
    _required("may_ask", Boolean, "true"),
    # What users see.
    _required("status", Text, "queued"),
    Column("stop_reason", Text),
    Column("pending", Json),
    Column("result", Json),
    Column("error", Json),
    _required("last_seq", Integer, "1"),  # every run begins with `run.queued`
    _stamp(),
    Column("finished_at", Time),
    # The state machine.
    _required("phase", Text),
    _required("state", Json),
    _required("state_version", Integer),
    _required("guidance", ARRAY(Text), "{}"),
    # Scheduling: see `store.schedule`.
    _required("schedule", Text, "backlog"),
    _required("queue", Text),
    _required("turn", BigInteger, "0"),
    _required("priority", Integer, "0"),
    _required("dispatch", Integer, "0"),  # the one message that may claim the run
    _required("fence", Integer, "0"),  # the one change that may commit
    Column("due_at", Time),
    _stamp("ready_at"),  # when it last began to wait for a worker, which the trigger `note_ready` keeps
    _required("lost_leases", Integer, "0"),
    Column("flag", Text),  # a `store.schedule.Flag`, which binds the descendants too
    # The budget, and what has been used of it.
    _required("max_rounds", Integer),
    _required("max_steps", Integer),
    _required("max_cost_usd", Dollars),
    _required("max_seconds", Double),
    _required("capped", Boolean, "false"),  # a child that its own `max_cost_usd` binds, beside its root's
    _required("rounds", Integer, "0"),
    _required("steps", Integer, "0"),
    _required("seconds", Double, "0"),
    _required("reserved_usd", Dollars, "0"),
    _required("open_usd", Dollars, "0"),  # its own and its descendants' reservations
    _required("cost_usd", Dollars, "0"),
    _required("forfeited_usd", Dollars, "0"),
    _required("input_tokens", BigInteger, "0"),
    _required("output_tokens", BigInteger, "0"),
    _required("cache_read_tokens", BigInteger, "0"),
    _required("cache_write_tokens", BigInteger, "0"),
    UniqueConstraint("workspace_id", "id"),
    ForeignKeyConstraint(
        ["user_id", "workspace_id"], ["workspaces.user_id", "workspaces.id"], ondelete="CASCADE"
    ),
    _in_workspace("parent_id", "runs", "id", ondelete="CASCADE"),
)

for _name, _columns, _where in [
    ("roots", ["workspace_id", "id"], "parent_id IS NULL"),
    ("by_status", ["workspace_id", "status", "id"], "parent_id IS NULL"),
    ("children", ["parent_id", "id"], "parent_id IS NOT NULL"),
    ("queued", ["user_id"], "status = 'queued' AND parent_id IS NULL"),
    ("backlog", ["user_id", "turn", "id"], "schedule = 'backlog'"),
    ("active", ["schedule", "user_id"], "schedule IN ('sent', 'leased', 'timer', 'children')"),
    ("gated", ["parent_id", "turn"], "schedule = 'gated'"),
    ("flagged", ["user_id"], "flag IS NOT NULL"),
]:
    Index(f"runs_{_name}", *runs.c[*_columns], postgresql_where=text(_where))

Index(
    "runs_by_idempotency_key",
    runs.c.user_id,
    runs.c.idempotency_key,
    unique=True,
    postgresql_where=text("idempotency_key IS NOT NULL"),
)

# Row-level security rules out a text index, so recall reads the titles here and not in the wide rows.
Index(
    "runs_episodes",
    runs.c.workspace_id,
    runs.c.id,
    postgresql_include=["title", "user_id"],
    postgresql_where=text("parent_id IS NULL AND finished_at IS NOT NULL"),
)

run_files = _of_run(
    "run_files",
    _key("name", Text),
    _required("sha256", Text),
    _required("size", BigInteger),
    *_keeps_blob("run_files", "sha256"),
)

run_blobs = _of_run("run_blobs", _key("sha256", Text), *_keeps_blob("run_blobs", "sha256"))

steps = _of_run(
    "steps",
    _key("number", Integer),
    _required("phase", Text),
    _required("round", Integer),
    _required("state", Json),
    _required("state_version", Integer),
    _required("guidance", Json),
    _required("calls", Json),
    _required("outcome", Json),
    _required("spending", Json),
    _required("started_at", Time),
    _required("seconds", Double),
)

events = _of_run(
    "events",
    _key("seq", Integer),
    _required("type", Text),
    _stamp("at"),
    _required("data", Json),
)

items = _of_run(
    "items",
    _key("number", Integer),
    _required("name", Text),
    _required("sha256", Text),
    _required("size", BigInteger),
    Column("fingerprint", Text),  # equal for work that need not be paid for twice
    Column("wave", Integer),
    Column("child_id", Uuid),
    # Where these are null, the child's stand: see `store.items`.
    Column("status", Text),
    Column("result", Json),
    Column("error", Json),
    Column("reused_from", Uuid),
    Column("review", Json),
    Index(
        "items_by_fingerprint",
        "workspace_id",
        "fingerprint",
        postgresql_where=text("fingerprint IS NOT NULL"),
    ),
    *_keeps_blob("items", "sha256"),
)

saved = Table(
    "saved",
    metadata,
    _id(),
    _owner("workspace"),
    _required("kind", Text),  # what it is, such as a workflow's definition or a profile
    _required("name", Text),
    _required("body", Json),
    _stamp(),
    _stamp("updated_at"),
    UniqueConstraint("workspace_id", "kind", "name"),
)

memories = Table(
    "memories",
    metadata,
    _id(),
    _owner("workspace"),
    _required("kind", Text),  # fact or script
    _required("text", Text),  # the fact, or the question that the script answered
    _required("digest", Text),  # equal for memories that say the same
    Column("run_id", Uuid),  # none for a fact that a person saved
    Column("code", Text),
    _required("files", ARRAY(Text), "{}"),
    _required("shapes", ARRAY(Text), "{}"),  # of the files that the script read
    _required("shape", Text, ""),  # the first of them, which a B-tree can find
    _stamp(),
    UniqueConstraint("workspace_id", "id"),
    UniqueConstraint("workspace_id", "digest"),
    Index("memories_by_shape", "workspace_id", "kind", "shape", "id"),
    Index("memories_by_run", "workspace_id", "run_id"),
    _in_workspace("run_id", "runs", "id", ondelete="CASCADE"),
)

# When a row goes with its file, the trigger `forget_memory` takes the memory too.
memory_files = Table(
    "memory_files",
    metadata,
    _key("workspace_id", Uuid),
    _key("memory_id", Uuid),
    _key("file_id", Uuid),
    Index("memory_files_by_file", "workspace_id", "file_id"),
    _in_workspace("memory_id", "memories", "id", ondelete="CASCADE"),
    _in_workspace("file_id", "files", "id", ondelete="CASCADE"),
)

webhooks = Table(
    "webhooks",
    metadata,
    _id(),
    _owner("workspace"),
    _required("url", Text),
    _required("secret", Text),
    _stamp(),
    UniqueConstraint("workspace_id", "id"),
)

# The trigger `add_deliveries` makes these.
deliveries = Table(
    "deliveries",
    metadata,
    _id(),
    Column("number", BigInteger, Identity(), nullable=False),
    _required("workspace_id", Uuid),
    _required("webhook_id", Uuid),
    _required("run_id", Uuid),
    _required("seq", Integer),
    _required("attempts", Integer, "0"),
    _required("delivered", Boolean, "false"),
    Column("outcome", Text),
    Column("due_at", Time),
    Index("deliveries_by_webhook", "webhook_id", "number"),
    Index("deliveries_by_run", "run_id"),
    Index("deliveries_due", "webhook_id", "due_at", postgresql_where=text("due_at IS NOT NULL")),
    _in_workspace("webhook_id", "webhooks", "id", ondelete="CASCADE"),
    _in_workspace("run_id", "runs", "id", ondelete="CASCADE"),
)

workers = Table(
    "workers",
    metadata,
    _id(),
    _required("queue", Text),
    _required("slots", Integer),
    _required("expires_at", Time),
)
