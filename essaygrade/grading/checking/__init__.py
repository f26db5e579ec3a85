"""The marks that nobody has seen, and how many of them can be wrong."""
