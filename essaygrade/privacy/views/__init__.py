"""The pages about privacy: an instructor's, an administrator's, and the public one."""
