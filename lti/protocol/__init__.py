"""The LTI 1.3 standard: login and launch, keys, roles, and calling a platform's services."""
