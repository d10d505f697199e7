-- A run that waits for its children is active while any descendant is at work.
UPDATE runs SET seconds = seconds + %(seconds)s
WHERE id IN (
    SELECT id FROM runs
    WHERE id IN (SELECT unnest(ancestors) FROM runs WHERE schedule = 'leased') AND flag IS NULL
    FOR NO KEY UPDATE SKIP LOCKED
)
RETURNING id, parent_id IS NULL AND seconds >= max_seconds AS out_of_time, max_seconds
