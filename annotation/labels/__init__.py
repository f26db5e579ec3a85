"""A project's labels: the codebook, what annotators did, and deciding the gold."""
