"""The grader's pages. Each finds its objects through the membership that it is given."""
