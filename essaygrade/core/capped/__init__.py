"""Running a program or a function in another process, under caps on memory and time.

`pool` is the caller's side, and `function` makes a program of a Python function. `child` is that
program, and imports little, to start fast.
"""
