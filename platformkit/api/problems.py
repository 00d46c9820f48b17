"""From any error to a problem document (RFC 9457), with the fields at fault and the fix."""

import http.client
from collections.abc import Mapping, Sequence
from typing import Any, Self

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field, ValidationError
from starlette.exceptions import HTTPException

from platformkit import telemetry
from platformkit.api.schemas import View
from platformkit.client import AlreadyExists, Invalid
from platformkit.errors import FieldRefused, PlatformkitError
from platformkit.gateway import Failure
from platformkit.model.resource import field_path

log = telemetry.get_logger(__name__)

MEDIA_TYPE = "application/problem+json"
LARGEST_BODY = 2**20
_MOST_FIELDS = 20
_LONGEST = 2000
_CORRECT = "Correct what `detail` names, and send the request again."
_TRY_LATER = "Try again shortly. If it goes on, tell the platform team."
_FIXES: dict[str | int, str] = {
    "AlreadyExists": "Choose another name, or change the one that exists.",
    "Conflict": "Read it again, make your change to that, and send it with the new version.",
    "NoPrometheus": "Ask the platform team to give the service a Prometheus.",
    "NotReady": "What you asked for is stored. Look again later, or ask the platform team if the controller runs.",
    401: "Log in again, or send a token that the cluster accepts as `Authorization: Bearer TOKEN`.",
    403: "Keep within what `detail` says, or ask the tenant's owner or an admin to allow it.",
    404: "Check the names in the address. /openapi.json lists every address.",
    405: "Use one of the methods in the Allow header.",
    410: "List again from the first page.",
    413: "Send less in one request.",
    415: "Send JSON, with `Content-Type: application/json`.",
    429: "Wait for the seconds in Retry-After, then try again.",
    504: "Check whether it was done, then try again.",
}
_REASONS = {413: "TooLarge", 422: "Invalid"}  # Python's own phrases for these depend on its version


class Rejected(PlatformkitError):
    """A refusal of the API's own, to be shown as it is."""

    def __init__(self, status: int, reason: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.failure = Failure(status, reason, message, dict(headers or {}))


class FieldError(View):
    field: str
    """A parameter's name, or a path in the body, such as `spec.resources.cpu`."""
    message: str


class Problem(View):
    """Why a request failed."""

    type: str = "about:blank"
    title: str
    status: int
    reason: str
    """For programs, such as Forbidden, Invalid, AlreadyExists, Conflict or Refused."""
    detail: str
    """For people: the cause and, where it is known, the way on. It may quote a user's text."""
    fix: str
    """What to do about this kind of problem."""
    errors: list[FieldError] = []
    """The fields at fault, where they are known."""
    headers: dict[str, str] = Field(default_factory=dict, exclude=True)

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Where the fault is not the user's, the cause goes to the log and not into the document."""
        errors = _fields(error)[:_MOST_FIELDS]
        failure = _failure(error, errors)
        status = failure.status
        return cls(
            title=http.client.responses.get(status, failure.reason),
            status=status,
            reason=failure.reason,
            detail=_shortened(failure.message),
            fix=_FIXES.get(failure.reason) or _FIXES.get(status) or (_CORRECT if status < 500 else _TRY_LATER),
            errors=errors,
            headers=failure.headers,
        )

    def response(self) -> Response:
        return Response(self.model_dump_json(), self.status, self.headers, MEDIA_TYPE)


def problem_response(error: Exception) -> Response:
    """The answer that the API's own routes give for this error."""
    return Problem.of(error).response()


def _failure(error: Exception, errors: list[FieldError]) -> Failure:
    if isinstance(error, Rejected):
        return error.failure
    if isinstance(error, RequestValidationError | ValidationError):
        return Failure(422, "Invalid", "; ".join(f"{one.field or 'the body'}: {one.message}" for one in errors))
    if isinstance(error, HTTPException):
        reason = _REASONS.get(error.status_code) or http.client.responses.get(error.status_code, "").replace(" ", "")
        too_large = error.status_code == 413 and f"the body is larger than {LARGEST_BODY >> 20} MiB, which is the limit"
        return Failure(error.status_code, reason, too_large or str(error.detail), dict(error.headers or {}))
    if not isinstance(error, PlatformkitError):
        log.error("a request met a bug", exc_info=error)
    return Failure.of(error)


def _fields(error: Exception) -> list[FieldError]:
    if isinstance(error, RequestValidationError):
        return [_field(one["loc"][1:], one) for one in error.errors()]
    if isinstance(error, ValidationError):
        return [_field(one["loc"], one) for one in error.errors()]
    if isinstance(error, FieldRefused):
        return [FieldError(field=error.field, message=str(error))]
    if isinstance(error, AlreadyExists):
        return [FieldError(field="name", message="is taken; choose another")]
    if isinstance(error, Invalid):
        causes = [cause for cause in error.causes if cause.get("field") not in (None, "", "<nil>")]
        return [
            FieldError(field=cause["field"].removeprefix("metadata."), message=_shortened(cause.get("message", "")))
            for cause in causes
        ]
    return []


def _field(path: Sequence[int | str], found: Mapping[str, Any]) -> FieldError:
    message = found["msg"].removeprefix("Value error, ")
    return FieldError(field=_shortened(field_path(tuple(path))), message=_shortened(message))


def _shortened(text: str) -> str:
    """A message can quote all that the user sent. Its fix is at the end."""
    text = text.encode(errors="replace").decode()
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}...{text[-_LONGEST // 2 :]}"
