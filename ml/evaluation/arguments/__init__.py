"""Benchmarks of the essay models."""
