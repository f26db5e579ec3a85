"""The manual in docs/, served by the site itself, and each page's link into it."""
