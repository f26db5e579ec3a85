"""Writing and reading what graders decide: marks, evidence, the rubric, undo and conflicts.

Three prefixes say which rows a query gives:

- `current_`: the latest row of each decision, even one that clears a mark or takes a decision back.
- `standing_`: the current decisions that count, on answers that have not been superseded.
- `live_`: the rubric's entries that have not been deleted.

They give the whole class's rows. A grader's page narrows them with `scope.in_scope`.
"""
