"""What a reconcile raises to say how it failed. Any other exception is retried with back-off."""

from platformkit.errors import PlatformkitError


class PermanentError(PlatformkitError):
    """Trying again cannot help. The object is Stalled until it, a child or a watched object changes."""

    def __init__(self, message: str, *, reason: str = "Failed") -> None:
        super().__init__(message)
        self.reason = reason


class RetryError(PlatformkitError):
    """An expected failure, logged without a traceback. Retried `after` seconds, or else with back-off."""

    def __init__(self, message: str, *, reason: str = "Retrying", after: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.after = after


class NotOwned(RetryError):
    """A child's name is taken by an object that is not ours."""


class LeadershipLost(PlatformkitError):
    """This replica may no longer write."""
