"""An assessment by student: the table, each one's page, and those who handed in nothing."""
