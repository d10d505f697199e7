"""Calls to language models: providers, routing, retries, shared limits and prices."""
