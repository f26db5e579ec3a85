"""What the worker suggests: sentences, vectors, clusters, groups and first predictions."""
