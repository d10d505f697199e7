"""The `research` kind: sub-questions as parallel analyses, and a report whose citations are checked."""
