"""Making one question of two, as when a corrected wording has split a question."""
