"""Serving the site: the servers, production's checks, status, and limits on signing in."""
