"""Triggers, for what must happen whichever statement makes a change; and the look-up of an API key."""

from alembic import op

revision = "0003"
down_revision = "0002"

TRIGGERS = {
    # A foreign key cascades from a file to `memory_files`, but cannot go on up to the memory.
    "forget_memory": (
        "AFTER DELETE ON memory_files FOR EACH ROW",
        "DELETE FROM memories WHERE id = OLD.memory_id; RETURN NULL;",
    ),
    "note_ready": (
        """BEFORE UPDATE ON runs FOR EACH ROW WHEN (
            NEW.schedule IN ('backlog', 'sent')
            AND (OLD.schedule NOT IN ('backlog', 'sent') OR OLD.flag IS NOT NULL)
        )""",
        "NEW.ready_at = now(); RETURN NEW;",
    ),
    "add_deliveries": (
        "AFTER INSERT ON events FOR EACH ROW WHEN (NEW.type IN ('run.finished', 'run.needs_human'))",
        """INSERT INTO deliveries (id, workspace_id, webhook_id, run_id, seq, due_at)
        SELECT gen_random_uuid(), w.workspace_id, w.id, NEW.run_id, NEW.seq, now() FROM webhooks w
        WHERE w.workspace_id = NEW.workspace_id
            AND (SELECT parent_id IS NULL FROM runs WHERE id = NEW.run_id)
        FOR KEY SHARE OF w;
        RETURN NULL;""",
    ),
}

# It has its caller's rights, so row-level security binds it as it does any request.
KEY_HOLDER = """
CREATE FUNCTION key_holder(presented text) RETURNS TABLE (holder uuid, enabled boolean) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('datamill.credential', presented, true);
    SELECT user_id INTO holder FROM credentials WHERE digest = presented AND kind = 'key';
    PERFORM set_config('datamill.user_id', coalesce(holder::text, ''), true);
    RETURN QUERY SELECT id, NOT disabled FROM users WHERE id = holder;
END $$"""


def upgrade() -> None:
    op.execute(KEY_HOLDER)
    for name, (when, body) in TRIGGERS.items():
        op.execute(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$")
        op.execute(f"CREATE TRIGGER {name} {when} EXECUTE FUNCTION {name}()")
