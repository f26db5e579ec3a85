"""Finding the arguments that recur in a class's essays."""
