-- A memory and its links to the files that it came from, unless one that it `needs` has been deleted.
WITH origins AS (
    SELECT f.id
    FROM unnest(%(names)s::text[], %(hashes)s::text[]) AS given (name, sha256)
    JOIN files f ON (f.workspace_id, f.name, f.sha256) = (%(workspace_id)s, given.name, given.sha256)
    FOR KEY SHARE OF f
), memory AS (
    INSERT INTO memories (id, workspace_id, kind, text, digest, run_id, code, files, shapes, shape)
    SELECT %(id)s, %(workspace_id)s, %(kind)s, %(text)s, %(digest)s, %(run_id)s, %(code)s,
        %(files)s::text[], %(shapes)s::text[], coalesce((%(shapes)s::text[])[1], '')
    WHERE (SELECT count(*) FROM origins) >= %(needs)s
    ON CONFLICT DO NOTHING
    RETURNING id
)
INSERT INTO memory_files (workspace_id, memory_id, file_id)
SELECT %(workspace_id)s, memory.id, origins.id FROM memory, origins
