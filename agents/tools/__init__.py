"""Typed functions that a task may call, and the guards around them."""
