-- A user's window is as large as all the workers' slots, so one user can keep them busy. The broker's
-- priorities keep that fair: a user with little in flight goes first, then a user's few own questions,
-- then the bulk. The count is not locked, so releases that race may overfill a window by a little.
WITH next AS MATERIALIZED (
    SELECT picked.id, CASE
        WHEN busy.runs + picked.rank <= 4 THEN 0
        WHEN picked.parent_id IS NULL AND busy.roots + picked.rank <= 4 THEN 3
        ELSE 6
    END AS priority
    FROM unnest(%(users)s::uuid[]) AS owner(id),
        (SELECT greatest(16, sum(slots)) AS size FROM workers WHERE expires_at > now()) AS "window",
        LATERAL (
            SELECT count(*) AS runs, count(*) FILTER (WHERE parent_id IS NULL) AS roots
            FROM runs WHERE user_id = owner.id AND schedule IN ('sent', 'leased')
        ) busy,
        LATERAL (
            SELECT id, parent_id, row_number() OVER () AS rank FROM (
                SELECT id, parent_id FROM runs
                WHERE user_id = owner.id AND schedule = 'backlog' AND flag IS NULL
                    AND NOT ancestors && ARRAY(SELECT id FROM runs WHERE user_id = owner.id AND flag IS NOT NULL)
                ORDER BY turn, id
                LIMIT greatest(0, "window".size - busy.runs)
                FOR NO KEY UPDATE SKIP LOCKED
            ) waiting
        ) picked
)
UPDATE runs r SET
    schedule = 'sent',
    fence = fence + 1,
    dispatch = dispatch + 1,
    priority = next.priority,
    due_at = now() + make_interval(secs => %(seconds)s)
FROM next WHERE r.id = next.id
RETURNING r.id, r.dispatch, r.kind, r.phase, r.queue, r.priority, r.parent_id
