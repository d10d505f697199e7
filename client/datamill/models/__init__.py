"""The wire models. The server validates with these, and the SDK parses with them."""
