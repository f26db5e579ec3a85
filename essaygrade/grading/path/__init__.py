"""The Grade button: the steps through a question, and the summary at their end."""
