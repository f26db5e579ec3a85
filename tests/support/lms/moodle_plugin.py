"""The functions of the plugin local_essaygrade."""


class Plugin:
    pass
