"""The Postgres and Redis that Datamill runs by itself, and the supervision of child processes."""
