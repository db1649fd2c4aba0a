"""The one way in which a statistic says that it has no value."""


class Undefined(ValueError):
    """The data do not define this statistic. The message is the reason, for a reader."""
