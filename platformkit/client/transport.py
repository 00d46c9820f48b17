"""HTTP to one API server: deadlines, retries, and renewal of credentials."""

import asyncio
import contextlib
import functools
import os
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import aiohttp
import tenacity
from yarl import URL

from platformkit import telemetry
from platformkit.client import errors, tracing
from platformkit.client.credentials import Credentials, Login
from platformkit.client.kubeconfig import Config
from platformkit.client.proxies import SOCKS, proxy_for
from platformkit.client.request import Request, status_of
from platformkit.client.retries import backoff
from platformkit.errors import InputError
from platformkit.version import __version__

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5)


class NotUpgraded(Exception):
    """The reply to a request for a WebSocket, read to its end."""

    def __init__(self, reply: aiohttp.ClientResponse, body: bytes) -> None:
        super().__init__(reply.status)
        self.reply = reply
        self.body = body


def new_session(limit: int, socks: URL | None, compress: bool, *, websockets: bool = False) -> aiohttp.ClientSession:
    if socks:
        from platformkit.client.socks import SocksConnector
    return aiohttp.ClientSession(
        connector=SocksConnector(socks, limit) if socks else aiohttp.TCPConnector(limit=limit),
        headers={"User-Agent": f"platformkit/{__version__}"} | ({} if compress else {"Accept-Encoding": "identity"}),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=_TIMEOUT,
        middlewares=[_only_upgrades] if websockets else [],
    )


async def _only_upgrades(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """By itself, `ws_connect` follows a redirect, drops the body that says why it was refused, and tries twice."""
    try:
        reply = await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        # After these two aiohttp repeats a GET, and this one may have started a command.
        raise aiohttp.ClientConnectionError from None
    if reply.status == 101:
        return reply
    async with reply:
        raise NotUpgraded(reply, await reply.read())


log = telemetry.get_logger(__name__)

_CONNECTIONS = 64
_ATTEMPTS = 7
_GOODBYE_SECONDS = 1
_encode_usual = functools.lru_cache(maxsize=32)(urlencode)


@dataclass(slots=True)
class Traffic:
    """Of calls, not of streams."""

    requests: int = 0
    """How many wait for their reply."""
    round_trip: float = 0
    """A moving average, in seconds."""


class Transport:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.traffic = Traffic()
        self.server = config.server
        self._credentials = Credentials(config)
        self._proxy = proxy_for(config.server, config.cluster.get("proxy-url"))
        self._server_name = config.cluster.get("tls-server-name")
        self._answered = False
        socks = self._proxy if self._proxy and self._proxy.scheme == SOCKS else None
        if socks and self._server_name:
            raise errors.ConfigError("tls-server-name cannot be used with a socks5 proxy; put that name in `server`")
        self._http_proxy = None if socks else self._proxy
        compress = not config.cluster.get("disable-compression")
        self._loop = asyncio.get_running_loop()
        self._calls = new_session(_CONNECTIONS, socks, compress)
        # Watches hold their connections for minutes, and must never starve calls.
        self._streams = new_session(0, socks, compress)
        self._websockets = new_session(0, socks, compress, websockets=True)

    async def close(self) -> None:
        await self._calls.close()
        await self._streams.close()
        await self._websockets.close()

    def check_loop(self) -> None:
        if asyncio.get_running_loop() is not self._loop:
            raise InputError(
                "this client was opened on another event loop, and each asyncio.run() or thread has its own; "
                "open a client on this one, or send the call there with asyncio.run_coroutine_threadsafe"
            )

    async def send(self, request: Request, timeout: float) -> bytes:
        """The body of a successful reply, within `timeout` seconds, retries included."""
        self.check_loop()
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
                f"{self.server} did not answer {request.method} {request.path} within {timeout:g}s; "
                "check the cluster's health and the network, then try again"
            ) from None

    @contextlib.asynccontextmanager
    async def stream(self, request: Request, timeout: float) -> AsyncIterator[aiohttp.StreamReader]:
        """The body of a reply as it arrives. `timeout` covers the headers; the caller times reads, and retries."""
        reply = await self.open(request, timeout)
        try:
            yield reply.content
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._explain(error) from None
        finally:
            reply.close()

    async def open(self, request: Request, timeout: float) -> aiohttp.ClientResponse:
        """A successful reply, of which only the headers are read. The caller closes it."""
        self.check_loop()
        try:
            async with asyncio.timeout(timeout):
                return await self._open(self._streams, request)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._explain(error) from None

    @contextlib.asynccontextmanager
    async def websocket(
        self, request: Request, protocol: str, timeout: float
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        """`timeout` covers the handshake. Nothing is retried."""
        self.check_loop()
        try:
            async with asyncio.timeout(timeout):
                socket = await self._upgrade(request, protocol)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._explain(error) from None
        try:
            yield socket
        finally:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    await socket.close()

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
        with tracing.request_span(request.method) as span:
            if span.is_recording():
                span.set_attributes(
                    {
                        "http.request.method": request.method,
                        "url.full": self.server + request.path,
                        "http.request.resend_count": resends,
                    }
                )
            traffic = self.traffic
            traffic.requests += 1
            began = time.monotonic()
            try:
                reply = await self._open(self._calls, request)
                traffic.round_trip += (time.monotonic() - began - traffic.round_trip) / 16
                span.set_attribute("http.response.status_code", reply.status)
                return await _read(reply, request.max_bytes)
            except errors.ApiError as error:
                span.set_attribute("http.response.status_code", error.status)
                raise
            except aiohttp.ClientError as error:
                raise self._explain(error) from None
            finally:
                traffic.requests -= 1

    async def _open(
        self, session: aiohttp.ClientSession, request: Request, rejected: Login | None = None
    ) -> aiohttp.ClientResponse:
        login = await self._credentials.current(rejected)
        options = await self._prepare(request, login)
        reply = request.reply = await session.request(
            request.method, data=request.body, allow_redirects=False, read_bufsize=request.buffer_bytes, **options
        )
        self._note_reply(request, reply)
        if reply.status < 300:
            return reply
        self._raise_unless_renewable(request, reply, await reply.read(), rejected)
        return await self._open(session, request, rejected=login)

    async def _upgrade(
        self, request: Request, protocol: str, rejected: Login | None = None
    ) -> aiohttp.ClientWebSocketResponse:
        login = await self._credentials.current(rejected)
        options = await self._prepare(request, login)
        socket: aiohttp.ClientWebSocketResponse
        try:
            socket = await self._websockets.ws_connect(protocols=[protocol], **options)
        except NotUpgraded as refusal:
            self._note_reply(request, refusal.reply)
            self._raise_unless_renewable(request, refusal.reply, refusal.body, rejected)
            socket = await self._upgrade(request, protocol, rejected=login)
        return socket

    async def _prepare(self, request: Request, login: Login) -> dict[str, Any]:
        """aiohttp's arguments for one try."""
        token = request.identity.token
        if token is not None and not self.server.startswith("https:"):
            # It would travel in the clear, and `kubectl proxy` would put its own certificate beside it.
            raise errors.ConfigError(f"a user's token is never sent to {self.server}; use the cluster's https address")
        headers = [("Accept", request.accept), ("Content-Type", request.content_type), *request.identity.impersonation]
        if authorization := (await self._credentials.header(login) if token is None else f"Bearer {token}"):
            headers.append(("Authorization", authorization))
        headers += tracing.headers().items()
        pairs = request.query.items() if isinstance(request.query, Mapping) else request.query
        # Writes repeat a few queries. Those of reads vary, and can be long.
        encode = urlencode if request.method == "GET" else _encode_usual
        query = f"?{encode(tuple(pairs))}" if pairs else ""
        if request.before_send:
            request.before_send()
        return {
            "url": URL(self.server + request.path + query, encoded=True),
            "headers": headers,
            "ssl": login.tls if token is None else login.tls_without_certificate,
            "server_hostname": self._server_name,
            "proxy": self._http_proxy,
        }

    def _note_reply(self, request: Request, reply: aiohttp.ClientResponse) -> None:
        self._answered = True
        if request.on_warning:
            for warning in reply.headers.getall("Warning", ()):
                request.on_warning(warning.partition('"')[2].removesuffix('"').replace('\\"', '"'))

    def _raise_unless_renewable(
        self, request: Request, reply: aiohttp.ClientResponse, body: bytes, rejected: Login | None
    ) -> None:
        """Returns only for the first 401 that our own credentials get."""
        if reply.status != 401 or request.identity.token is not None:
            after = reply.headers.get("Retry-After", "")
            status = status_of(body, request, reply.status)
            raise errors.from_status(reply.status, status, float(after) if after.isdecimal() else None)
        if rejected is not None:
            message = f"{self.server} did not accept the credentials of {self.config.source}; log in again"
            raise errors.LoginRejected(401, "Unauthorized", message)

    def _explain(self, error: Exception) -> errors.Unreachable | errors.ConfigError:
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = getattr(error.certificate_error, "verify_message", "not trusted").rstrip(".")
            return errors.ConfigError(
                f"the certificate of {self.server} cannot be trusted ({cause}); "
                f"check the server and certificate-authority of {self.config.source}"
            )
        if isinstance(
            error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.ClientHttpProxyError
        ):
            way = f" through the proxy {self._proxy.host}:{self._proxy.port}" if self._proxy else ""
            return errors.Unreachable(
                f"cannot reach {self.server}{way} ({_cause(error)}); "
                f"check that the cluster is up, and that {self.config.source} is the one you mean",
                sent=False,
            )
        # Only the class: aiohttp's own text can quote the request's headers.
        return errors.Unreachable(f"the connection to {self.server} broke ({type(error).__name__}); try again")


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


def end_stream(reply: aiohttp.ClientResponse, error: Exception) -> None:
    """For a reply from `Transport.open`: its next read raises `error`."""
    reply.content.set_exception(error)
    reply.close()
