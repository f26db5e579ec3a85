"""Grouping short answers and predicting their credit."""
