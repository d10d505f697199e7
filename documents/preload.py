"""Imported by the fork server, so that no script or reader waits for an import. Starts no thread itself."""

from documents import loading, readers

__all__ = ["loading"]

for module in sorted(set(readers.READERS.values())):
    readers.reader(module)
