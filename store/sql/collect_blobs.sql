-- Looks at the blobs that have been left alone longest. Those in use are touched, so that the next call
-- moves on; the others are deleted.
WITH old AS MATERIALIZED (
    SELECT workspace_id, sha256, NOT (
        EXISTS (SELECT FROM files r WHERE (r.workspace_id, r.sha256) = (b.workspace_id, b.sha256))
        OR EXISTS (SELECT FROM run_files r WHERE (r.workspace_id, r.sha256) = (b.workspace_id, b.sha256))
        OR EXISTS (SELECT FROM members r WHERE (r.workspace_id, r.sha256) = (b.workspace_id, b.sha256))
        OR EXISTS (SELECT FROM items r WHERE (r.workspace_id, r.sha256) = (b.workspace_id, b.sha256))
        OR EXISTS (SELECT FROM run_blobs r WHERE (r.workspace_id, r.sha256) = (b.workspace_id, b.sha256))
        OR EXISTS (SELECT FROM readings r WHERE (r.workspace_id, r.bundle) = (b.workspace_id, b.sha256))
    ) AS unused
    FROM blobs b
    WHERE touched_at < now() - %(grace)s
    ORDER BY touched_at
    LIMIT %(limit)s
    FOR UPDATE OF b SKIP LOCKED
), touched AS (
    UPDATE blobs b SET touched_at = now()
    FROM old WHERE NOT unused AND (b.workspace_id, b.sha256) = (old.workspace_id, old.sha256)
), deleted AS (
    DELETE FROM blobs b USING old WHERE unused AND (b.workspace_id, b.sha256) = (old.workspace_id, old.sha256)
)
SELECT * FROM old
