"""The pages of an essay question."""
