"""What every request and response passes: other sites are kept out, and browsers are told to be strict."""

import logging
import re

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from platformkit import telemetry
from platformkit.api import problem_response
from platformkit.api.routing import within_body_limit
from platformkit.client.proxies import is_loopback
from platformkit.console.login.cookies import PENDING
from platformkit.console.settings import Settings

log = telemetry.get_logger(__name__)

SAFE_METHODS = ("GET", "HEAD")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=(), payment=(), usb=()",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own forms would send `Origin: null`
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([^:]+))(?::\d+)?")


class Protection:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._sandbox = settings.sandbox
        self._debug = logging.getLogger(__name__).isEnabledFor(logging.DEBUG)
        self._origin = settings.origin
        headers = HEADERS | ({"Strict-Transport-Security": "max-age=63072000"} if settings.https else {})
        self._headers = MutableHeaders(headers).raw

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cookies: dict[str, str] = {}
        scope.setdefault("state", {})[PENDING] = cookies
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message.get("headers", ())
                named = {name for name, _ in own}
                defaults = [header for header in self._headers if header[0] not in named]
                message["headers"] = [*own, *defaults, *((b"set-cookie", text.encode()) for text in cookies.values())]
                # Never the query, in which the provider sends its code.
                if self._debug:
                    log.debug("request", method=request.method, path=repr(scope["path"]), status=message["status"])
            await send(message)

        if refusal := self._refusal(request):
            await problem_response(HTTPException(403, refusal))(scope, receive, send_with_headers)
        else:
            await within_body_limit(self._app, scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str | None:
        headers = request.headers
        if self._sandbox:
            # Another name is a site that has pointed its DNS at loopback, or a proxy that lets others in.
            host = _HOST.fullmatch(headers.get("host", "").lower())
            if not (host and is_loopback(host[1] or host[2])) or "forwarded" in headers or "x-forwarded-for" in headers:
                return f"the sandbox's console answers only on this machine; open {self._origin}"
        # "same-site" is refused too: it is another port of localhost, or a tenant's app on a sibling domain.
        if site := headers.get("sec-fetch-site"):
            ours = site in ("same-origin", "none")
        else:
            ours = headers.get("origin", self._origin) in (self._origin, f"{request.url.scheme}://{request.url.netloc}")
        followed_a_link = request.method in SAFE_METHODS and headers.get("sec-fetch-dest") == "document"
        return None if ours or followed_a_link else "another site made this request; open the console itself"


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def in_background(request: Request) -> bool:
    """Whether a page's script made the request."""
    return request.headers.get("sec-fetch-mode", "navigate") != "navigate"
