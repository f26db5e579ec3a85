"""Releasing in a course that has no LMS: a private link or a PDF for each student."""
