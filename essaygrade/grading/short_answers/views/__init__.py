"""The pages of a short-answer question."""
