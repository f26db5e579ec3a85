"""Grading together: who grades what, how far they are, and hiding students' names."""
