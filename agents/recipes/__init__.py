"""Verified scripts, saved by name and run on other files of the same shape."""
