"""Connecting an LMS: registration, the administrator's pages, and the connection check."""
