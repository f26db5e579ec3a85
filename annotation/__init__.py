"""Research use: sharing, Label Studio projects, gold datasets and benchmark runs."""
