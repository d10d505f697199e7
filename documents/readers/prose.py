"""The registry's lines for documents: a lower-case suffix, and the module of this package that reads it."""

READERS: dict[str, str] = {}
