"""The second stage: what the cross-encoder reads of answers and sentences, and storing it."""
