"""Groups and roles in Moodle."""


class Members:
    pass
