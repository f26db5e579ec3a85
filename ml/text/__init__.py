"""Text handling that needs no neural model: languages, words, sentences and key phrases."""
