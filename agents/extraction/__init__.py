"""Extracts fields from one file to a schema, and checks each against the file."""
