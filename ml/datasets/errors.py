class DatasetError(Exception):
    """A data file that cannot be used. The message says where and why."""
