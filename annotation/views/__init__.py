"""The pages for instructors who share, and for researchers."""
