"""Working with an LMS: registration, launch, the roster, pulling answers and releasing grades."""
