"""What a workspace remembers: facts, verified scripts, and its past runs."""
