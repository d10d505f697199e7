class SetupError(Exception):
    """Datamill cannot start as it is set up. The message says what to change."""
