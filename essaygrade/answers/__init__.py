"""Assessments, questions and answers, and reading them from files."""
