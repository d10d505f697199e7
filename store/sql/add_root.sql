-- A request that repeats a key waits here until the first one has committed, and then adds nothing.
WITH added AS (
    INSERT INTO runs (
        id, workspace_id, user_id, kind, title, input, model, phase, queue, state, state_version, guidance,
        max_rounds, max_steps, max_cost_usd, max_seconds, idempotency_key, request_digest, forked_from,
        traceparent, files_of
    )
    SELECT
        id, workspace_id, user_id, kind, title, input, model, phase, queue, state, state_version, guidance,
        max_rounds, max_steps, max_cost_usd, max_seconds, idempotency_key, request_digest, forked_from,
        traceparent, id
    FROM json_populate_record(NULL::runs, %(run)s::json)
    ON CONFLICT (user_id, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
    RETURNING id, workspace_id, user_id, parent_id, kind, title, status, stop_reason, created_at, finished_at, model,
        phase, guidance, forked_from, pending, result, error, last_seq,
        max_rounds, max_steps, max_cost_usd, max_seconds
), told AS (
    INSERT INTO events (workspace_id, run_id, seq, type, data)
    SELECT workspace_id, id, 1, 'run.queued', %(queued)s::json FROM added
)
SELECT *, (
    SELECT count(*) FROM runs WHERE user_id = added.user_id AND status = 'queued' AND parent_id IS NULL
) AS queued_before
FROM added
