SELECT name, sha256, size FROM run_files WHERE run_id = %(run_id)s
