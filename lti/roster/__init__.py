"""A course's roster from the LMS, and matching a file's students to it."""
