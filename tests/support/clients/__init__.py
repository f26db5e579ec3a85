"""Using the site through Django's test client, as its users would."""
