"""The blind audit, which bounds the errors in the marks that were not given one by one."""
