"""Pulling submissions from an LMS's assignment or quiz."""
