"""A whole site in one encrypted file. docs/backups.md has the format, which releases must keep."""
