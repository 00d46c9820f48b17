"""From an error to what a service may tell its end user."""

import math
from dataclasses import dataclass, field

from platformkit import telemetry
from platformkit.client import ApiError, DeadlineExceeded, Unreachable, WaitTimedOut
from platformkit.client.errors import LoginRejected, WrappedApiError
from platformkit.errors import InputError, Refused
from tenancy.reconcile.rights import you_may_not

log = telemetry.get_logger(__name__)


class NotReady(WaitTimedOut):
    """A wait ran out, or its object is Stalled. Unlike a request's deadline, it tells only of the user's own object."""


@dataclass(frozen=True, slots=True)
class Failure:
    """An HTTP answer for an error. It names no address, credential or setting of the service."""

    status: int
    reason: str
    message: str
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Where the fault is not the user's, the real cause goes to the log and not to the user."""
        failure = classify(error)
        if failure.status >= 500 and not isinstance(error, NotReady):
            log.error("a request failed", status=failure.status, error=type(error).__name__, cause=str(error))
        return failure


def classify(error: BaseException) -> Failure:
    if type(error).__module__.startswith("kubernetes_asyncio.") and error.__context__:
        error = error.__context__  # its DynamicClient raises errors of its own for ours
    if isinstance(error, WrappedApiError):
        error = error.error
    if isinstance(error, ApiError) and not isinstance(error, LoginRejected):
        return _from_server(error)
    if isinstance(error, InputError):
        return Failure(422, "Invalid", str(error))
    if isinstance(error, Refused):
        return Failure(409, "Refused", str(error))
    if isinstance(error, NotReady):
        return Failure(504, "NotReady", str(error))
    if isinstance(error, DeadlineExceeded):
        return Failure(504, "Timeout", "the cluster did not answer in time; check whether it was done, then try again")
    if isinstance(error, Unreachable):
        advice = "check whether it was done, then try again" if error.sent else "try again shortly"
        return Failure(503, "Unavailable", f"the cluster cannot be reached; {advice}", {"Retry-After": "5"})
    return _ours()


def _from_server(error: ApiError) -> Failure:
    if error.status == 401:
        return Failure(401, "Unauthorized", "you are not logged in; log in again", {"WWW-Authenticate": "Bearer"})
    if not 400 <= error.status < 500:
        return Failure(502, "ClusterError", "the cluster failed to do this; try again, or tell the platform team")
    refusal = error.refusal
    message = refusal.detail if refusal.cause == "policy" else error.message
    if error.status == 403 and refusal.cause == "rbac":
        if refusal.verb == "impersonate":
            return _ours()
        message = you_may_not(refusal.verb, refusal.resource, refusal.namespace)
    headers = {"Retry-After": str(math.ceil(error.retry_after or 1))} if error.status == 429 else {}
    return Failure(error.status, error.reason or type(error).__name__, message, headers)


def _ours() -> Failure:
    return Failure(500, "InternalError", "the service could not do this; tell the platform team")
