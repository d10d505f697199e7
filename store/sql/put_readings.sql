UPDATE readings r SET
    description = done.description, bundle = done.bundle, wants_ocr = done.wants_ocr,
    due_at = CASE WHEN done.bundle IS NULL THEN now() + %(crash)s END
FROM json_to_recordset(%(done)s::json) AS done(sha256 text, suffix text, description json, bundle text, wants_ocr bool)
WHERE (r.workspace_id, r.sha256, r.suffix, r.version) = (%(workspace_id)s, done.sha256, done.suffix, %(version)s)
    -- So that no plan reads every reading of the workspace.
    AND r.sha256 = ANY(%(hashes)s::text[])
