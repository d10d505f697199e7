SELECT sha256, suffix, bundle FROM readings
WHERE workspace_id = %(workspace_id)s AND version = %(version)s AND sha256 = ANY(%(hashes)s::text[])
    AND bundle IS NOT NULL
