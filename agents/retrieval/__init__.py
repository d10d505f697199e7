"""Choosing what a model is told about a run's files."""
