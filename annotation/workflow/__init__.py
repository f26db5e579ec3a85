"""A project from start to end: sending, syncing, freezing, and using its gold in a course."""
