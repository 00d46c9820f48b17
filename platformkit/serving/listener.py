"""A TLS listener whose certificate, and whose trust in the front proxy, can change while it runs."""

import contextlib
import ssl
from collections.abc import AsyncIterator, Iterable
from typing import Any

from aiohttp import web

from platformkit.certificates import KeyPair
from platformkit.client import tls
from platformkit.errors import InputError, PlatformkitError
from platformkit.serving.aggregation.frontproxy import FrontProxy
from platformkit.serving.wire import Failure, User, as_status

_DRAIN_SECONDS = 10


class _Context(ssl.SSLContext):
    authority: str | None = None


class _SwitchingContext(ssl.SSLContext):
    """Hands each new connection to the current context. A whole new context also forgets resumable sessions."""

    current: _Context

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return self.current.wrap_bio(*arguments, **options)


class Listener:
    def __init__(self) -> None:
        self._switch = _SwitchingContext(ssl.PROTOCOL_TLS_SERVER)
        self._pair: KeyPair | None = None
        self._proxy: FrontProxy | None = None

    def present(self, pair: KeyPair, proxy: FrontProxy | None) -> None:
        """Serve new connections with `pair`. If it cannot be used, the previous one stays."""
        if (pair, proxy) == (self._pair, self._proxy):
            return
        context = _Context(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        try:
            tls.load_key_pair(context, pair.certificate, pair.key)
        except ssl.SSLError:
            raise InputError("tls.key is not the unencrypted PEM key of tls.crt; replace both") from None
        if proxy:
            context.verify_mode = ssl.CERT_OPTIONAL  # webhook calls come without a certificate
            tls.trust(context, proxy.authority.encode())
            context.authority = proxy.authority
        self._switch.current = context
        self._pair = pair
        self._proxy = proxy

    def identify(self, request: web.Request) -> User:
        connection = request.get_extra_info("ssl_object")
        if not (self._proxy and connection and connection.context.authority == self._proxy.authority):
            # Kubernetes clients try again by themselves when given Retry-After.
            headers = {"Retry-After": "1", "Connection": "close"}
            raise Failure(503, "the front proxy's authority has changed; connect again", headers)
        return self._proxy.identify(request)

    @contextlib.asynccontextmanager
    async def listening(self, routes: Iterable[web.RouteDef], host: str | None, port: int) -> AsyncIterator[int]:
        """Yields the port. On leaving, lets the requests in flight finish."""
        application = web.Application(middlewares=[as_status])
        application.add_routes(routes)
        runner = web.AppRunner(
            application,
            access_log=None,
            auto_decompress=False,
            handler_cancellation=True,
            shutdown_timeout=_DRAIN_SECONDS,
        )
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port, ssl_context=self._switch).start()
            except OSError as error:
                where = f"{host or '*'}:{port}"
                raise PlatformkitError(f"cannot listen on {where}: {error.strerror}; choose another port=") from None
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()
