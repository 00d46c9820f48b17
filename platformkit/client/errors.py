"""What can go wrong with a request, as classes that carry the server's own reason."""

import functools
from collections.abc import Sequence

from platformkit.client.refusals import Refusal, parse_refusal
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest


class ConfigError(PlatformkitError):
    """The kubeconfig or the credentials that it names cannot be used."""


class Unreachable(PlatformkitError):
    """No answer came from the API server."""

    def __init__(self, message: str, *, sent: bool = True) -> None:
        super().__init__(message)
        self.sent = sent
        """Whether the server may have acted on the request."""


class DeadlineExceeded(PlatformkitError, TimeoutError):
    """A request or a wait ran out of time."""


class WaitTimedOut(DeadlineExceeded):
    """The cluster answered, but what was waited for did not happen in time."""


class Unreadable(PlatformkitError):
    """A stored object does not fit the class it was read as."""

    def __init__(self, *args: object, manifest: Manifest | None = None) -> None:
        super().__init__(*args)
        self.manifest = manifest
        """The object as it is stored."""


class ReplyTooLarge(PlatformkitError):
    """A reply grew past the request's `max_bytes`, and was abandoned."""

    def __init__(self, start: bytearray) -> None:
        super().__init__("the reply is too large")
        self.start = start


class ApiError(PlatformkitError):
    """The API server answered with a failure."""

    def __init__(
        self,
        status: int,
        reason: str,
        message: str,
        causes: Sequence[Manifest] = (),
        retry_after: float | None = None,
        *,
        flag: str | None = None,
    ) -> None:
        super().__init__(message, flag=flag)
        self.status = status
        self.reason = reason
        self.message = message
        self.causes = tuple(causes)
        self.retry_after = retry_after

    @functools.cached_property
    def refusal(self) -> Refusal:
        """What refused the request, such as RBAC, a policy or a quota, and with which figures."""
        return parse_refusal(self.message)


class WrappedApiError(PlatformkitError):
    """What `api_client()` raises: kubernetes-asyncio's ApiException, with ours as its `error`."""

    error: ApiError


class BadRequest(ApiError):
    """400: the request is malformed."""


class Unauthorized(ApiError):
    """401: the credentials were not accepted."""


class LoginRejected(Unauthorized):
    """401 for the kubeconfig's own credentials, not for a token that was handed in."""


class Forbidden(ApiError):
    """403: RBAC, a quota or an admission rule said no."""


class NotFound(ApiError):
    """404."""


class UnknownKind(NotFound):
    """The cluster does not serve this kind."""


class Conflict(ApiError):
    """409: the object changed since it was read. Read it again and retry."""


class AlreadyExists(ApiError):
    """409: the name is taken."""


class FieldConflict(ApiError):
    """409: an apply would change a field that another manager owns."""


class Gone(ApiError):
    """410: the resourceVersion or continue token is too old. List again."""


class Invalid(ApiError):
    """422: the object breaks a rule of its kind."""


class TooManyRequests(ApiError):
    """429."""


class ServerError(ApiError):
    """5xx."""


_BY_STATUS: dict[int, type[ApiError]] = {
    400: BadRequest,
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    410: Gone,
    422: Invalid,
    429: TooManyRequests,
}


def from_status(code: int, status: Manifest, retry_after: float | None = None) -> ApiError:
    """The error for a `Status` object, whether it came as a reply or as a watch event."""
    reason = status.get("reason", "")
    causes = (status.get("details") or {}).get("causes") or []
    code = 422 if reason == "Invalid" else code
    error = _BY_STATUS.get(code, ServerError if code >= 500 else ApiError)
    if reason == "AlreadyExists":
        error = AlreadyExists
    elif any(cause.get("reason") == "FieldManagerConflict" for cause in causes):
        error = FieldConflict
    return error(code, reason, status.get("message") or f"the API server answered {code}", causes, retry_after)
