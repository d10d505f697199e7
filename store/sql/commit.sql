-- Applies a group of changes: see `store.commits.Change`. No run in the group may be an ancestor of another,
-- which holds because a run with open children is neither leased nor ended.
WITH change AS (
    SELECT * FROM json_to_recordset(%(changes)s::json) AS c(
        id uuid, fence int, schedule text, due_in float8, status text, phase text, queue text,
        state json, state_version int, rounds int, lost_leases int, result json,
        stop_reason text, error json, pending json, reserved_usd numeric(18, 9), seconds float8,
        cost_usd numeric(18, 9), forfeited_usd numeric(18, 9), input_tokens bigint, output_tokens bigint,
        cache_read_tokens bigint, cache_write_tokens bigint, step json, events json, children json
    )
), locked AS MATERIALIZED (
    -- Deepest first, then by id: every statement that locks several runs does it in this order.
    SELECT id, fence, workspace_id, user_id, parent_id, ancestors, files_of, last_seq, steps, reserved_usd, flag,
        schedule, traceparent, state, state_version
    FROM runs WHERE id = ANY(%(touched)s::uuid[])
    ORDER BY cardinality(ancestors) DESC, id
    FOR NO KEY UPDATE
), valid AS MATERIALIZED (
    SELECT c.*, r.workspace_id, r.user_id, r.parent_id, r.ancestors, r.files_of, r.last_seq, r.steps,
        r.schedule AS was, r.traceparent, r.state AS state_before, r.state_version AS version_before,
        coalesce(c.reserved_usd, 0) - r.reserved_usd AS open_usd,
        CASE WHEN c.reserved_usd IS NULL THEN r.reserved_usd ELSE 0 END AS lost_usd
    FROM change c JOIN locked r USING (id, fence)
), moved AS (
    UPDATE runs r SET
        fence = r.fence + 1,
        dispatch = r.dispatch + (v.schedule = 'sent')::int,
        schedule = v.schedule,
        due_at = now() + make_interval(secs => v.due_in),
        status = coalesce(v.status, r.status),
        phase = coalesce(v.phase, r.phase),
        queue = coalesce(v.queue, r.queue),
        state = coalesce(v.state, r.state),
        state_version = coalesce(v.state_version, r.state_version),
        rounds = coalesce(v.rounds, r.rounds),
        lost_leases = coalesce(v.lost_leases, r.lost_leases),
        result = coalesce(v.result, r.result),
        stop_reason = CASE WHEN v.status IS NULL THEN r.stop_reason ELSE v.stop_reason END,
        error = v.error,
        pending = CASE WHEN v.status IS NULL THEN r.pending ELSE v.pending END,
        flag = CASE WHEN v.schedule <> 'done' THEN r.flag END,
        finished_at = CASE WHEN v.schedule = 'done' THEN now() END,
        steps = r.steps + (v.step IS NOT NULL)::int,
        last_seq = r.last_seq + json_array_length(v.events),
        open_children = json_array_length(v.children),
        seconds = r.seconds + v.seconds,
        reserved_usd = coalesce(v.reserved_usd, 0),
        open_usd = r.open_usd + v.open_usd,
        cost_usd = r.cost_usd + v.cost_usd + v.lost_usd,
        forfeited_usd = r.forfeited_usd + v.forfeited_usd + v.lost_usd,
        input_tokens = r.input_tokens + v.input_tokens,
        output_tokens = r.output_tokens + v.output_tokens,
        cache_read_tokens = r.cache_read_tokens + v.cache_read_tokens,
        cache_write_tokens = r.cache_write_tokens + v.cache_write_tokens
    FROM valid v WHERE r.id = v.id
    RETURNING r.id, r.user_id, r.fence, r.dispatch, r.last_seq, r.ancestors, r.flag
), rolled_up AS (
    -- Spending counts towards every ancestor, and the last child to end makes its parent runnable.
    UPDATE runs r SET
        open_children = r.open_children - below.ended,
        schedule = CASE WHEN r.open_children = below.ended THEN 'backlog' ELSE r.schedule END,
        open_usd = r.open_usd + below.open_usd,
        cost_usd = r.cost_usd + below.cost_usd,
        forfeited_usd = r.forfeited_usd + below.forfeited_usd,
        input_tokens = r.input_tokens + below.input_tokens,
        output_tokens = r.output_tokens + below.output_tokens,
        cache_read_tokens = r.cache_read_tokens + below.cache_read_tokens,
        cache_write_tokens = r.cache_write_tokens + below.cache_write_tokens
    FROM (
        SELECT ancestor, count(*) FILTER (WHERE schedule = 'done' AND ancestor = parent_id) AS ended,
            sum(open_usd) AS open_usd, sum(cost_usd + lost_usd) AS cost_usd,
            sum(forfeited_usd + lost_usd) AS forfeited_usd,
            sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
            sum(cache_read_tokens) AS cache_read_tokens, sum(cache_write_tokens) AS cache_write_tokens
        FROM valid, unnest(ancestors) AS ancestor GROUP BY ancestor
    ) below
    WHERE r.id = below.ancestor
), ungated AS (
    UPDATE runs SET schedule = 'backlog' WHERE id IN (
        SELECT next.id
        FROM (SELECT parent_id, count(*) FROM valid WHERE schedule = 'done' AND was <> 'gated' GROUP BY 1) ended,
            LATERAL (
                SELECT id FROM runs
                WHERE parent_id = ended.parent_id AND schedule = 'gated' AND id <> ALL(%(touched)s::uuid[])
                ORDER BY turn LIMIT ended.count
                FOR NO KEY UPDATE SKIP LOCKED
            ) next
    )
), journalled AS (
    INSERT INTO steps (
        workspace_id, run_id, number, phase, round, state, state_version, guidance, calls, outcome, spending,
        started_at, seconds
    )
    SELECT v.workspace_id, v.id, s.number, s.phase, s.round, v.state_before, v.version_before, s.guidance,
        s.calls, s.outcome, s.spending, s.started_at, s.seconds
    FROM valid v, json_populate_record(NULL::steps, v.step) s WHERE v.step IS NOT NULL
), child AS MATERIALIZED (
    SELECT v.workspace_id, v.user_id, v.id AS parent_id, v.ancestors || v.id AS ancestors,
        v.files_of, v.traceparent, v.steps + 1 AS spawned_in, served.turn + c.position AS turn, c.*
    FROM valid v,
        -- Fair queuing among a user's jobs: children line up from the turn that is being served now.
        LATERAL (
            SELECT coalesce(max(turn), 0) AS turn FROM runs
            WHERE user_id = v.user_id AND schedule IN ('sent', 'leased')
        ) served,
        json_to_recordset(v.children) AS c(
            id uuid, position int, kind text, title text, input json, model text, phase text, queue text,
            state json, state_version int, guidance text[], may_ask bool, files text[], queued json,
            schedule text, max_rounds int, max_steps int, max_cost_usd numeric, max_seconds float8, capped bool
        )
    WHERE v.schedule = 'children'
), spawned AS (
    INSERT INTO runs (
        id, workspace_id, user_id, parent_id, ancestors, spawned_in, turn, kind, title, input, model, phase, queue,
        state, state_version, guidance, may_ask, max_rounds, max_steps, max_cost_usd, max_seconds, schedule,
        capped, traceparent, files_of
    )
    SELECT
        id, workspace_id, user_id, parent_id, ancestors, spawned_in, turn, kind, title, input, model, phase, queue,
        state, state_version, guidance, may_ask, max_rounds, max_steps, max_cost_usd, max_seconds, schedule,
        capped, traceparent, CASE WHEN files IS NULL THEN files_of ELSE id END
    FROM child
), shared AS (
    INSERT INTO run_files (workspace_id, run_id, name, sha256, size)
    SELECT c.workspace_id, c.id, f.name, f.sha256, f.size
    FROM child c JOIN run_files f ON f.run_id = c.files_of AND f.name = ANY(c.files)
), told AS (
    INSERT INTO events (workspace_id, run_id, seq, type, data)
    SELECT v.workspace_id, v.id, v.last_seq + e.number, e.event ->> 'type', e.event -> 'data'
    FROM valid v, json_array_elements(v.events) WITH ORDINALITY AS e(event, number)
    UNION ALL
    SELECT workspace_id, id, 1, 'run.queued', queued FROM child
)
SELECT id, user_id, fence, dispatch, last_seq, now() AS at,
    least(flag, (SELECT min(a.flag) FROM locked a WHERE a.flag IS NOT NULL AND a.id = ANY(m.ancestors))) AS flag
FROM moved m
