"""Writing and reading what graders decide: marks, evidence, the rubric, undo and conflicts."""
