"""Running a function in another process, under caps on memory and time.

`pool` is the caller's side. `child` is the other process's, and imports little, to start fast.
"""
