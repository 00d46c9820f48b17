"""From an error to its message and exit code."""

from platformkit.errors import PlatformkitError, Refused

_REFUSALS = (400, 403, 404, 409, 422)


def explain(error: PlatformkitError) -> str:
    from platformkit.client import Forbidden

    if isinstance(error, Forbidden) and " cannot " in error.message and 'User "' in error.message:
        return f"{error}; ask a cluster admin for that right, or choose another user with --context"
    return str(error)


def exit_code(error: PlatformkitError) -> int:
    """1 for a refusal; 2 for bad input, and when there was no answer."""
    from platformkit.client import ApiError

    return 1 if isinstance(error, Refused) or (isinstance(error, ApiError) and error.status in _REFUSALS) else 2
