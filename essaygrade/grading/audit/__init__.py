"""The blind audit, which bounds the errors in the marks that nobody has seen."""
