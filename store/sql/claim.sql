UPDATE runs r SET
    schedule = 'leased',
    fence = fence + 1,
    due_at = now() + make_interval(secs => %(seconds)s),
    status = CASE WHEN status = 'queued' THEN 'running' ELSE status END
WHERE id = %(id)s AND dispatch = %(dispatch)s AND queue = %(queue)s
    -- Spelt so that the planner goes by the id, and not through every run in flight.
    AND (schedule = 'sent') IS TRUE
    AND state_version <= (%(versions)s::json ->> kind)::int
RETURNING id, workspace_id, ancestors, files_of, kind, model, phase, state, state_version, guidance, may_ask,
    priority, dispatch, fence, lost_leases, max_rounds, max_steps, max_cost_usd, max_seconds, capped, traceparent,
    rounds, steps, seconds, cost_usd, reserved_usd,
    least(flag, (SELECT min(a.flag) FROM runs a WHERE a.id = ANY(r.ancestors))) AS flag
