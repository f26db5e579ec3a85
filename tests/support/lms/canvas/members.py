"""Sections and deployments in Canvas."""


class Members:
    pass
