"""Bringing answers into a course: previewing a file, importing, and matching to the roster."""
