"""Exporting and erasing students, deleting courses, retention, and the pages of the log."""
