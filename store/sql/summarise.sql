-- How a workspace's latest roots went. Of a large tree, only its first runs' steps are read.
WITH RECURSIVE roots AS MATERIALIZED (
    SELECT id, kind, status, stop_reason, rounds, cost_usd, created_at FROM runs
    WHERE workspace_id = %(workspace_id)s AND parent_id IS NULL ORDER BY id DESC LIMIT %(runs)s
), tree AS (
    SELECT id FROM roots
    UNION ALL
    SELECT child.id FROM tree, LATERAL (
        SELECT id FROM runs WHERE parent_id = tree.id ORDER BY id LIMIT %(children)s
    ) child
), calls AS MATERIALIZED (
    SELECT call ->> 'effect' AS effect, call -> 'request' ->> 'role' AS role, call -> 'response' AS response,
        (call ->> 'seconds')::float8 AS seconds, s.phase
    FROM (SELECT id FROM tree LIMIT %(most)s) r,
        LATERAL (SELECT phase, calls FROM steps WHERE run_id = r.id OFFSET 0) s,
        json_array_elements(s.calls) call
), models AS (
    SELECT role, response ->> 'model' AS model, count(*) AS calls,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS median_seconds,
        percentile_cont(0.95) WITHIN GROUP (ORDER BY seconds) AS p95_seconds,
        sum(u.cost_usd) AS cost_usd, sum(u.output_tokens) AS output_tokens,
        sum(u.cache_read_tokens) AS cache_read_tokens,
        sum(u.input_tokens + u.cache_read_tokens + u.cache_write_tokens) AS prompt_tokens
    FROM calls, json_to_record(response -> 'usage') AS u(
        cost_usd float8, input_tokens bigint, output_tokens bigint, cache_read_tokens bigint, cache_write_tokens bigint
    )
    WHERE effect = 'AskModel' AND response -> 'usage' IS NOT NULL GROUP BY 1, 2
)
SELECT count(*) AS runs, coalesce(sum(cost_usd), 0) AS cost_usd,
    ARRAY(
        SELECT json_build_object('label', concat_ws('/', status, stop_reason), 'count', count(*))
        FROM roots GROUP BY status, stop_reason ORDER BY count(*) DESC
    ) AS outcomes,
    ARRAY(
        SELECT json_build_object('label', rounds::text, 'count', count(*))
        FROM roots WHERE kind = 'analysis' AND status = 'succeeded' GROUP BY rounds ORDER BY rounds
    ) AS rounds,
    ARRAY(
        SELECT json_build_object('label', error, 'count', count(*))
        FROM (SELECT response -> 'error' ->> 'type' AS error FROM calls WHERE effect = 'RunScript') scripts
        WHERE error IS NOT NULL GROUP BY error ORDER BY count(*) DESC
    ) AS repairs,
    ARRAY(
        SELECT json_build_object('day', day, 'runs', count(*), 'cost_usd', sum(cost_usd))
        FROM (SELECT (created_at AT TIME ZONE 'UTC')::date AS day, cost_usd FROM roots) dated
        GROUP BY day ORDER BY day
    ) AS days,
    ARRAY(
        SELECT to_jsonb(m) || jsonb_build_object('cache_hit_rate', cache_read_tokens / greatest(prompt_tokens, 1))
        FROM models m ORDER BY cost_usd DESC
    ) AS calls
FROM roots
