"""What every app uses. It has no tables, and imports no app."""
