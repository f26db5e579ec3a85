"""The pages around grading: a course, its graders, a question's settings and original files."""
