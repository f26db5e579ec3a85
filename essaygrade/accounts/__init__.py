"""Managing accounts on the web: invitations, resets, roles, and sending the site's mail."""
