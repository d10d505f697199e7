INSERT INTO run_files (workspace_id, run_id, name, sha256, size)
SELECT %(workspace_id)s, %(run_id)s, * FROM unnest(%(names)s::text[], %(hashes)s::text[], %(sizes)s::bigint[])
ON CONFLICT DO NOTHING
