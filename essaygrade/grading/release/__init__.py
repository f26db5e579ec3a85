"""Marks on their way out: totals, the outbox, the export, and what a student sees."""
