-- The steps of a run and of its first descendants, in the order that they started.
WITH RECURSIVE tree AS (
    SELECT id, kind, title, 0 AS depth FROM runs WHERE id = %(run_id)s
    UNION ALL
    SELECT child.*, tree.depth + 1 FROM tree, LATERAL (
        SELECT id, kind, title FROM runs WHERE parent_id = tree.id ORDER BY id LIMIT %(most)s
    ) child
)
SELECT r.id AS run_id, r.kind, r.title, r.depth, s.number, s.phase, s.started_at, s.seconds,
    s.spending -> 'cost_usd' AS cost_usd,
    ARRAY(
        SELECT json_build_object(
            'effect', call -> 'effect', 'role', call -> 'request' -> 'role',
            'model', CASE WHEN call ->> 'effect' = 'AskModel' THEN call -> 'response' -> 'model' END,
            'seconds', call -> 'seconds'
        )
        FROM json_array_elements(s.calls) call
    ) AS calls
FROM (SELECT * FROM tree LIMIT %(most)s) r, LATERAL (SELECT * FROM steps WHERE run_id = r.id OFFSET 0) s
ORDER BY s.started_at LIMIT %(most)s
