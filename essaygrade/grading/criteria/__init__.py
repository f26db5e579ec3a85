"""Criteria with levels: setting them up, taking them from an LMS, and rating essays on them."""
