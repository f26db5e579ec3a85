"""Copying a rubric from another question or a file, and downloading one."""
