"""Predictions and suggestions after the latest decisions, and the second model's jobs."""
