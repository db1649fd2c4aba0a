"""Errors that a user can act on. Each message names the cause and the next step."""


class AiaError(Exception):
    """Base of the errors that are shown without a traceback."""


class InputError(AiaError):
    """A file, flag or setting cannot be used as given."""


class StorageError(AiaError):
    """The store cannot be read or written. What it already holds is intact."""
