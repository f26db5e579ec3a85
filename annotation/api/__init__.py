"""The researchers' REST API."""
