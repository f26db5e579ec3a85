"""Releasing grades to an LMS: the preview, the sending, and files to import by hand."""
