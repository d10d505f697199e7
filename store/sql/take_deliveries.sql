-- Past the last wait the time is null, which gives the delivery up. One slow address gets only a few turns at once.
WITH due AS MATERIALIZED (
    SELECT next.id FROM (SELECT DISTINCT webhook_id FROM deliveries WHERE due_at <= now()) hook, LATERAL (
        SELECT id, due_at FROM deliveries WHERE webhook_id = hook.webhook_id AND due_at <= now()
        ORDER BY due_at LIMIT 20 FOR NO KEY UPDATE SKIP LOCKED
    ) next
    ORDER BY row_number() OVER (PARTITION BY hook.webhook_id ORDER BY next.due_at) LIMIT %(limit)s
)
UPDATE deliveries d SET
    attempts = attempts + 1, due_at = now() + make_interval(secs => (%(waits)s::int[])[attempts + 1])
FROM due, webhooks w, events e
WHERE d.id = due.id AND w.id = d.webhook_id AND (e.run_id, e.seq) = (d.run_id, d.seq)
RETURNING d.id, w.url, w.secret, e.type, e.at, e.data, d.run_id, d.workspace_id, d.seq
