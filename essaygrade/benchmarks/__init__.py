"""Measuring and training: the commands `benchmark`, `train` and `trainsbert`."""
