"""Regrade requests: the window, asking, the queue, corrections, and closing an assessment."""
