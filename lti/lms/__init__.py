"""Reading from and writing to an LMS. Each vendor has a folder, chosen by `vendors`."""
