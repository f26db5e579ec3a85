"""Canvas: its REST API, and where it departs from LTI."""
