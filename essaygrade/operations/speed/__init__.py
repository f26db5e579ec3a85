"""The workbench's speed benchmark: a class in a scratch home, graded through a real server."""
