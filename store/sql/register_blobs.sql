INSERT INTO blobs (workspace_id, sha256, size)
SELECT %(workspace_id)s, * FROM unnest(%(hashes)s::text[], %(sizes)s::bigint[])
ON CONFLICT (workspace_id, sha256) DO UPDATE SET touched_at = now()
