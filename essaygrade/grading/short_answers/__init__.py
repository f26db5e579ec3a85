"""Grading short answers: in groups, guided one at a time, and by rubric items."""
