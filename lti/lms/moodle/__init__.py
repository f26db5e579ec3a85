"""Moodle: its web services, and where it departs from LTI."""
