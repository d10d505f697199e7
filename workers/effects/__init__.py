"""Performs what phases ask for. A new effect is one function and one line in `journalled.HANDLERS`."""
