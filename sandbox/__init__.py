"""Runs untrusted Python over a run's files, forked from a warm server and confined by the kernel."""

from sandbox.client import Sandbox
from sandbox.errors import Cancelled, SandboxUnavailable

__all__ = ["Cancelled", "Sandbox", "SandboxUnavailable"]
