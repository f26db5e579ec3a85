"""Starting an assessment from an earlier one: its questions, rubrics and marked answers."""
