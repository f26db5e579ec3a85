"""Who may see what: accounts, courses, memberships and students."""
