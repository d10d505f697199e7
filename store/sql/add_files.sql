INSERT INTO files (workspace_id, container_id, id, name, sha256, size)
SELECT %(workspace_id)s, %(container_id)s::uuid, *
FROM unnest(%(ids)s::uuid[], %(names)s::text[], %(hashes)s::text[], %(sizes)s::bigint[])
ON CONFLICT (workspace_id, name, sha256) DO UPDATE
-- A file that is uploaded by itself no longer goes with the archive that also holds it.
SET container_id = CASE WHEN excluded.container_id IS NOT NULL THEN files.container_id END
RETURNING *
