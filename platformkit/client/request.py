"""One request: who it runs as, and what the API server's refusal of it says."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import aiohttp
import orjson

from platformkit.errors import InputError
from platformkit.model import Manifest

Headers = tuple[tuple[str, str], ...]
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True, slots=True)
class Identity:
    """The kubeconfig's own user unless `token` replaces it, perhaps impersonating another."""

    token: str | None = field(default=None, repr=False)
    impersonation: Headers = ()

    def __post_init__(self) -> None:
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError("a bearer token is one word of printable ASCII; this one is empty or is not")


def impersonation(
    user: str, groups: Sequence[str] = (), uid: str | None = None, extra: Mapping[str, Sequence[str]] | None = None
) -> Headers:
    if isinstance(groups, str):
        raise InputError("groups must be a list of names, not one string")
    headers = [("Impersonate-User", user), *(("Impersonate-Group", group) for group in groups)]
    if uid:
        headers.append(("Impersonate-Uid", uid))
    for key, values in (extra or {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    for _, value in headers:
        # An empty user would run as the caller, and HTTP trims spaces, which would make it another name.
        if not isinstance(value, str) or not value or value != value.strip() or not value.isprintable():
            raise InputError(f"cannot impersonate {value!r}: a name is printable text with no space at either end")
    return tuple(headers)


# An apply gets a 500 for a misspelt or mistyped field, and for a value that does not parse, such as `2GB`.
_BAD_APPLY = re.compile("failed to (create typed patch|convert new object .* convert unstructured) object")


@dataclass(slots=True)
class Request:
    method: str
    path: str
    """Already escaped."""
    identity: Identity
    query: Mapping[str, str] | Sequence[tuple[str, str]] | None = None
    body: bytes | None = None
    content_type: str = "application/json"
    accept: str = "application/json"
    repeatable: bool = True
    """Whether sending it twice does no more than sending it once."""
    on_warning: Callable[[str], None] | None = None
    before_send: Callable[[], None] | None = None
    """Called before every try, and may raise to stop it."""
    max_bytes: int | None = None
    """A longer reply raises ReplyTooLarge."""
    buffer_bytes: int | None = None
    """For a reply that is read by line: no line may be much longer."""
    reply: aiohttp.ClientResponse | None = None
    """That of the last try."""


def status_of(body: bytes, request: Request, code: int) -> Manifest:
    try:
        status: Manifest = orjson.loads(body)
        status["message"] = str(status["message"])
    except (ValueError, TypeError, KeyError):
        status = {"message": f"{request.method} {request.path}: {code} {body[:200].decode(errors='replace').strip()}"}
    if code == 500 and _BAD_APPLY.match(status["message"]):
        status["reason"] = "Invalid"
    if request.body and "secrets" in request.path.split("/")[3:6:2] and code not in (401, 403, 404, 409, 429):
        # The server quotes what it could not decode, up to the whole object.
        causes = [{"field": cause.get("field")} for cause in (status.get("details") or {}).get("causes") or []]
        fields = ", ".join(str(cause["field"]) for cause in causes if cause["field"]) or "its content"
        message = f"the Secret was refused for {fields}; the server's words are withheld as they may quote it"
        return {"reason": status.get("reason", ""), "message": message, "details": {"causes": causes}}
    return status
