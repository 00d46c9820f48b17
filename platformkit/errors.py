"""The base classes of errors that are shown to users. Each message names the cause and the fix."""

__all__ = ["InputError", "PlatformkitError", "Refused"]


class PlatformkitError(Exception):
    """The work could not be done."""


class InputError(PlatformkitError, ValueError):
    """A file, argument or value is wrong. Nothing was changed."""


class Refused(PlatformkitError):
    """The request was understood, and doing it would break a rule."""
