"""`datamill demo`: example files, and model replies that were recorded for them."""
