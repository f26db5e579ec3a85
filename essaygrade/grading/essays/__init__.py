"""Grading essays: naming arguments, confirming their passages, and marking."""
