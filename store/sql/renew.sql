-- Reads the flags on every call, but writes only to leases that have used a quarter of their time.
WITH held AS MATERIALIZED (
    SELECT r.id, r.dispatch, r.due_at,
        least(r.flag, (SELECT min(a.flag) FROM runs a WHERE a.id = ANY(r.ancestors))) AS flag
    FROM unnest(%(ids)s::uuid[], %(dispatches)s::int[]) AS mine(id, dispatch)
    JOIN runs r USING (id, dispatch)
    WHERE r.schedule = 'leased'
), ageing AS (
    -- A locked run is being committed, which renews it too.
    SELECT r.id FROM runs r JOIN held USING (id)
    WHERE r.schedule = 'leased' AND held.due_at < now() + make_interval(secs => %(seconds)s * 0.75)
    FOR NO KEY UPDATE OF r SKIP LOCKED
), renewed AS (
    UPDATE runs SET due_at = now() + make_interval(secs => %(seconds)s) WHERE id IN (SELECT id FROM ageing)
)
SELECT id, dispatch, flag FROM held
