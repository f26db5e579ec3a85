"""Measuring the models on labelled data, through the interface that the app uses."""
