"""The HTTP API. Importing a module declares its routes."""

from app.routes import accounts, events, files, health, readings, runs, workflows, workspaces

__all__ = ["accounts", "events", "files", "health", "readings", "runs", "workflows", "workspaces"]
