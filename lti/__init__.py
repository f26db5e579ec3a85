"""Arriving from a learning management system by LTI 1.3."""
