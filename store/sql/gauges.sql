-- Each queue's load. A run that is held, by its own flag or an ancestor's, is not waiting for a worker.
WITH open AS (
    SELECT queue, schedule, ready_at, flag, ancestors FROM runs WHERE schedule = 'backlog'
    UNION ALL
    SELECT queue, schedule, ready_at, flag, ancestors FROM runs WHERE schedule IN ('sent', 'leased')
), load AS (
    SELECT queue, count(*) FILTER (WHERE schedule = 'leased') AS running,
        count(*) FILTER (WHERE schedule <> 'leased') AS depth,
        extract(epoch FROM now() - min(ready_at) FILTER (WHERE schedule <> 'leased')) AS oldest_wait_seconds
    FROM open
    WHERE schedule = 'leased' OR (flag IS NULL AND NOT ancestors && ARRAY(SELECT id FROM runs WHERE flag IS NOT NULL))
    GROUP BY queue
), live AS (
    SELECT queue, count(*) AS workers, sum(slots) AS slots FROM workers WHERE expires_at > now() GROUP BY queue
)
SELECT queue, coalesce(depth, 0) AS depth, coalesce(oldest_wait_seconds, 0) AS oldest_wait_seconds,
    coalesce(running, 0) AS running, coalesce(workers, 0) AS workers, coalesce(slots, 0) AS slots
FROM unnest(%(queues)s::text[]) AS queue LEFT JOIN load USING (queue) LEFT JOIN live USING (queue)
