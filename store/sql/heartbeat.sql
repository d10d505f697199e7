WITH alive AS (
    INSERT INTO workers (id, queue, slots, expires_at)
    VALUES (%(id)s, %(queue)s, %(slots)s, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
)
SELECT NOT EXISTS (SELECT FROM workers WHERE id < %(id)s AND expires_at > now()) AS oldest
