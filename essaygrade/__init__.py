"""Grade a class's essays and short answers by reading a fraction of them."""
