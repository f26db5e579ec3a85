"""Searching a class's answers, ranking its essays, and comparing two."""
