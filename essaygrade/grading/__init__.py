"""What the instructor decides: arguments, evidence and marks, and the pages for it."""
