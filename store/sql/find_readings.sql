SELECT sha256, suffix, description, bundle FROM readings
WHERE workspace_id = %(workspace_id)s AND version = %(version)s AND sha256 = ANY(%(hashes)s::text[])
    AND description IS NOT NULL AND (due_at IS NULL OR due_at > now())
