UPDATE items i SET wave = %(wave)s, child_id = a.id
FROM unnest(%(numbers)s::int[], %(ids)s::uuid[]) AS a(number, id)
WHERE i.run_id = %(run_id)s AND i.number = a.number
    -- A worker that has lost its lease must not take an item from a child that exists.
    AND NOT EXISTS (SELECT FROM runs WHERE id = i.child_id)
