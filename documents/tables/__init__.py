"""From a grid of cell text to the typed tables that a person sees in it."""
