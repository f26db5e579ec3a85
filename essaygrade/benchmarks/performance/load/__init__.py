"""The load benchmark: many graders at once, and whether each of their writes was kept."""
