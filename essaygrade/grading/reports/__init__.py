"""Looking back: how a class did on a question, and what was decided about one answer."""
