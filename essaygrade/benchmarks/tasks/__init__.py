"""The tasks of `essaygrade benchmark`. Each module has HELP, add_arguments and run."""
