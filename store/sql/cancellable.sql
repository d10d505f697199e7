WITH RECURSIVE doomed AS (
    SELECT id, ancestors, fence, dispatch, schedule, lost_leases, open_children
    FROM runs WHERE flag = 'cancel' AND (%(under)s::uuid IS NULL OR id = %(under)s)
    UNION
    SELECT r.id, r.ancestors, r.fence, r.dispatch, r.schedule, r.lost_leases, r.open_children
    FROM doomed JOIN runs r ON r.parent_id = doomed.id
    WHERE doomed.open_children > 0 AND r.schedule <> 'done'
)
SELECT id, ancestors, fence, dispatch, schedule, lost_leases
FROM doomed WHERE schedule <> 'leased' AND open_children = 0
LIMIT %(limit)s
