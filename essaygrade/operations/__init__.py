"""Running a site: serving it, backups, the demo and translations."""
