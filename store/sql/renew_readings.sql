UPDATE readings SET due_at = now() + %(lasting)s
WHERE workspace_id = %(workspace_id)s AND version = %(version)s AND sha256 = ANY(%(hashes)s::text[])
    AND description IS NULL
