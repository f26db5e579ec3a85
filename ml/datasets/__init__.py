"""Reading labelled data from files."""
