"""Model-written classes, files and models for the tests."""
