"""Benchmarks of the short-answer models and of the audit."""
