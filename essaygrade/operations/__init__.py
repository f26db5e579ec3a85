"""What spans every app: running the site, the demo and the research commands."""
