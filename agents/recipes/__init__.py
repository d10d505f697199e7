"""Recipes: a verified script with the shape of its inputs, and whether other files fit it."""
