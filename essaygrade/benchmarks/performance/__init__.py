"""Benchmarks of a running site: classes in a scratch home, graded through a real server."""
