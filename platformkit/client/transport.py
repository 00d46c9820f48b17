"""HTTP to one API server: deadlines, retries, and renewal of credentials."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

import aiohttp
import orjson
import tenacity
from opentelemetry import propagate, trace
from yarl import URL

from platformkit import telemetry
from platformkit.client import errors
from platformkit.client.credentials import Credentials, Login
from platformkit.client.identity import Identity
from platformkit.client.kubeconfig import Config
from platformkit.client.polling import backoff
from platformkit.client.proxies import SOCKS, proxy_for
from platformkit.model import Manifest
from platformkit.version import __version__

log = telemetry.get_logger(__name__)

_CONNECTIONS = 64
_ATTEMPTS = 7
_CONNECT_SECONDS = 5
# An apply gets a 500 for a misspelt or mistyped field, and for a value that does not parse, such as `2GB`.
_BAD_APPLY = re.compile("failed to (create typed patch|convert new object .* convert unstructured) object")
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS)


@dataclass(slots=True)
class Request:
    method: str
    path: str
    """Already escaped."""
    identity: Identity
    query: Mapping[str, str] | None = None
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


class Transport:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._server = config.server
        self._credentials = Credentials(config)
        self._proxy = proxy_for(config.server, config.cluster.get("proxy-url"))
        self._server_name = config.cluster.get("tls-server-name")
        self._answered = False
        socks = self._proxy if self._proxy and self._proxy.scheme == SOCKS else None
        if socks and self._server_name:
            raise errors.ConfigError("tls-server-name cannot be used with a socks5 proxy; put that name in `server`")
        self._http_proxy = None if socks else self._proxy
        compress = not config.cluster.get("disable-compression")
        self._calls = _session(_CONNECTIONS, socks, compress)
        # Watches hold their connections for minutes, and must never starve calls.
        self._streams = _session(0, socks, compress)

    async def close(self) -> None:
        await self._calls.close()
        await self._streams.close()

    async def send(self, request: Request, timeout: float) -> bytes:
        """The body of a successful reply, within `timeout` seconds, retries included."""
        await self._credentials.current()  # a login in the browser is not on the request's clock
        try:
            async with asyncio.timeout(timeout) as deadline:
                try:
                    return await self._attempt(request, 0)
                except (errors.ApiError, errors.Unreachable) as error:
                    if not self._worth_retrying(request, error):
                        raise
                    return await self._retry(request, error, deadline.when() or 0)
        except TimeoutError:
            raise errors.DeadlineExceeded(
                f"{self._server} did not answer {request.method} {request.path} within {timeout:g}s; "
                "check the cluster's health and the network, then try again"
            ) from None

    @contextlib.asynccontextmanager
    async def stream(self, request: Request, timeout: float) -> AsyncIterator[aiohttp.StreamReader]:
        """The body of a reply as it arrives. `timeout` covers the headers; the caller times reads, and retries."""
        try:
            async with asyncio.timeout(timeout):
                reply = await self._open(self._streams, request)
            try:
                yield reply.content
            finally:
                reply.close()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._explain(error) from None

    def _worth_retrying(self, request: Request, error: BaseException) -> bool:
        if isinstance(error, errors.Unreachable):
            # A server that has never let us connect is a wrong address, not a restart: say so at once.
            return request.repeatable if error.sent else self._answered
        return _turned_away(request, error) or (isinstance(error, errors.ServerError) and request.repeatable)

    async def _retry(self, request: Request, first: Exception, deadline: float) -> bytes:
        """The slow path: a request that succeeds at once does not pay for tenacity."""
        loop = asyncio.get_running_loop()
        maybe_done = None

        def failure(state: tenacity.RetryCallState) -> BaseException | None:
            return state.outcome.exception() if state.outcome else None

        def wait(state: tenacity.RetryCallState) -> float:
            return (getattr(failure(state), "retry_after", None) or 0) + backoff(state.attempt_number, 0.05, 2)

        def stop(state: tenacity.RetryCallState) -> bool:
            spent = state.attempt_number >= _ATTEMPTS and not isinstance(failure(state), errors.TooManyRequests)
            return spent or loop.time() + state.upcoming_sleep >= deadline

        def announce(state: tenacity.RetryCallState) -> None:
            nonlocal maybe_done
            error = failure(state)
            if not _turned_away(request, error) and getattr(error, "sent", True):
                maybe_done = error
            log.info("retrying", method=request.method, path=request.path, cause=str(error))

        retry = tenacity.retry_if_exception(lambda error: self._worth_retrying(request, error))
        try:
            async for attempt in tenacity.AsyncRetrying(
                retry=retry, wait=wait, stop=stop, before_sleep=announce, reraise=True
            ):
                with attempt:
                    if attempt.retry_state.attempt_number == 1:
                        raise first
                    body = await self._attempt(request, attempt.retry_state.attempt_number - 1)
        except (errors.Conflict, errors.AlreadyExists):
            if maybe_done is None:
                raise
            # The conflict may be with our own first try. A caller that took it for another's would write twice.
            raise errors.Unreachable(f"{maybe_done} (the write may have been made: read before repeating it)") from None
        return body

    async def _attempt(self, request: Request, resends: int) -> bytes:
        with telemetry.span(request.method, kind=trace.SpanKind.CLIENT) as span:
            if span.is_recording():
                span.set_attributes(
                    {
                        "http.request.method": request.method,
                        "url.full": self._server + request.path,
                        "http.request.resend_count": resends,
                    }
                )
            try:
                reply = await self._open(self._calls, request)
                span.set_attribute("http.response.status_code", reply.status)
                return await _read(reply, request.max_bytes)
            except errors.ApiError as error:
                span.set_attribute("http.response.status_code", error.status)
                raise
            except aiohttp.ClientError as error:
                raise self._explain(error) from None

    async def _open(
        self, session: aiohttp.ClientSession, request: Request, rejected: Login | None = None
    ) -> aiohttp.ClientResponse:
        login = await self._credentials.current(rejected)
        token = request.identity.token
        if token is not None and not self._server.startswith("https:"):
            # It would travel in the clear, and `kubectl proxy` would put its own certificate beside it.
            raise errors.ConfigError(f"a user's token is never sent to {self._server}; use the cluster's https address")
        headers = [("Accept", request.accept), ("Content-Type", request.content_type), *request.identity.impersonation]
        if authorization := (login.authorization if token is None else f"Bearer {token}"):
            headers.append(("Authorization", authorization))
        if telemetry.tracing():
            carrier: dict[str, str] = {}
            propagate.inject(carrier)
            headers += carrier.items()
        query = f"?{urlencode(request.query)}" if request.query else ""
        if request.before_send:
            request.before_send()
        reply = await session.request(
            request.method,
            URL(self._server + request.path + query, encoded=True),
            data=request.body,
            headers=headers,
            ssl=login.tls if token is None else login.tls_without_certificate,
            server_hostname=self._server_name,
            proxy=self._http_proxy,
            allow_redirects=False,
        )
        self._answered = True
        if request.on_warning:
            for warning in reply.headers.getall("Warning", ()):
                request.on_warning(warning.partition('"')[2].removesuffix('"').replace('\\"', '"'))
        if reply.status < 300:
            return reply
        status = _status(await reply.read(), request, reply.status)
        if reply.status == 401 and token is None:
            if rejected is None:
                return await self._open(session, request, rejected=login)
            message = f"{self._server} did not accept the credentials of {self.config.source}; log in again"
            raise errors.LoginRejected(401, "Unauthorized", message)
        after = reply.headers.get("Retry-After", "")
        raise errors.from_status(reply.status, status, float(after) if after.isdecimal() else None)

    def _explain(self, error: Exception) -> errors.Unreachable | errors.ConfigError:
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = getattr(error.certificate_error, "verify_message", "not trusted").rstrip(".")
            return errors.ConfigError(
                f"the certificate of {self._server} cannot be trusted ({cause}); "
                f"check the server and certificate-authority of {self.config.source}"
            )
        if isinstance(
            error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.ClientHttpProxyError
        ):
            way = f" through the proxy {self._proxy.host}:{self._proxy.port}" if self._proxy else ""
            return errors.Unreachable(
                f"cannot reach {self._server}{way} ({_cause(error)}); "
                f"check that the cluster is up, and that {self.config.source} is the one you mean",
                sent=False,
            )
        # Only the class: aiohttp's own text can quote the request's headers.
        return errors.Unreachable(f"the connection to {self._server} broke ({type(error).__name__}); try again")


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientSSLError):
        return "it does not speak TLS as expected"
    number = getattr(error, "errno", None) or 0
    return os.strerror(number) if number > 0 else getattr(error, "strerror", None) or "no answer"


async def _read(reply: aiohttp.ClientResponse, max_bytes: int | None) -> bytes:
    if max_bytes is None:
        return await reply.read()
    body = bytearray()
    async with reply:  # closes the connection unless the reply was read to its end
        async for chunk in reply.content.iter_any():
            body += chunk
            if len(body) > max_bytes:
                raise errors.ReplyTooLarge(body)
    return bytes(body)


def _turned_away(request: Request, error: BaseException | None) -> bool:
    """Refused for the moment, before anything was stored: by a rate limit, or in a race to be charged to a quota."""
    if isinstance(error, errors.Conflict):
        return " on resourcequotas " in error.message and "/resourcequotas/" not in request.path
    return isinstance(error, errors.TooManyRequests)


def _session(limit: int, socks: URL | None, compress: bool) -> aiohttp.ClientSession:
    if socks:
        from platformkit.client.socks import SocksConnector
    return aiohttp.ClientSession(
        connector=SocksConnector(socks, limit) if socks else aiohttp.TCPConnector(limit=limit),
        headers={"User-Agent": f"platformkit/{__version__}"} | ({} if compress else {"Accept-Encoding": "identity"}),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=_TIMEOUT,
    )


def _status(body: bytes, request: Request, code: int) -> Manifest:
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
