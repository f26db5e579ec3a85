"""A whole site in one encrypted file, in the format of docs/administrators/backups.md."""
