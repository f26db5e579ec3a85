"""Background work on Dramatiq: its state, progress and recovery."""
