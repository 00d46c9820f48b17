"""The base classes of errors that are shown to users. Each message names the cause and the fix."""

from collections.abc import Collection
from itertools import islice

__all__ = ["InputError", "PlatformkitError", "Refused"]


class PlatformkitError(Exception):
    """The work could not be done."""

    def __init__(self, *args: object, flag: str | None = None) -> None:
        super().__init__(*args)
        self.flag = flag
        """The command line's flag for what the message advises. Only the CLI prints it."""


class InputError(PlatformkitError, ValueError):
    """A file, argument or value is wrong. Nothing was changed."""


class Refused(PlatformkitError):
    """The request was understood, and doing it would break a rule."""


class FieldRefused(InputError):
    """One field is wrong. `field` is its path, such as `spec.resources.cpu`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def some(things: Collection[str], most: int = 5, separator: str = ", ") -> str:
    """For a message: the first few, and how many more there are."""
    rest = f"{separator.lstrip(',')}and {len(things) - most} more" if len(things) > most else ""
    return separator.join(islice(things, most)) + rest
