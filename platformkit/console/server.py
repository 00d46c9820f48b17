"""The process around the app: its sockets, its logs and its end."""

import asyncio
import contextlib
import contextvars
import logging
import signal
import socket
import sys
from collections.abc import Iterator, Sequence

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from platformkit.api import problem_response
from platformkit.api.problems import Rejected
from platformkit.errors import InputError

GRACE_SECONDS = 3


class Draining:
    """Left to itself, uvicorn would wait for each stream, then cut it and log a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._is_stream: dict[asyncio.Timeout, bool] = {}

    def drain(self) -> None:
        """Streams end now, so that their readers go to another replica. Other requests get a moment."""
        now = asyncio.get_running_loop().time()
        for deadline, is_stream in self._is_stream.items():
            deadline.reschedule(now if is_stream else now + GRACE_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        deadline = asyncio.timeout(None)
        last: Message = {}

        async def send_and_note(message: Message) -> None:
            nonlocal last
            last = message
            if message["type"] == "http.response.start":
                content_type = dict(message.get("headers", ())).get(b"content-type", b"")
                self._is_stream[deadline] = content_type.startswith(b"text/event-stream")
            await send(message)

        try:
            async with deadline:
                self._is_stream[deadline] = False
                await self._app(scope, receive, send_and_note)
        except TimeoutError:
            if not deadline.expired():
                raise
            if not last:
                refusal = Rejected(503, "Unavailable", "the service is stopping; check whether it was done")
                await problem_response(refusal)(scope, receive, send)
            elif self._is_stream[deadline] and last.get("more_body", "status" in last):
                await send({"type": "http.response.body"})
        finally:
            del self._is_stream[deadline]


_STALLED_SECONDS = 30
# At the debug level these would write a login's code verifier, and what forms hold.
_QUIET = ("authlib", "python_multipart", "urllib3", "uvicorn")


@contextlib.contextmanager
def listening(host: str | None, port: int) -> Iterator[list[socket.socket]]:
    """With no host, on every address."""
    hosts = [host] if host else ["0.0.0.0", *(["::"] if socket.has_dualstack_ipv6() else [])]
    with contextlib.ExitStack() as stack:
        sockets = []
        for each in hosts:
            try:
                listener = socket.create_server((each, port), family=socket.AF_INET6 if ":" in each else socket.AF_INET)
            except OSError as error:
                cause = str(error.strerror).partition(" (")[0]
                raise InputError(f"cannot listen on {each}:{port}: {cause}; choose another with --address") from None
            # asyncio sets this only on sockets of its own making. Without it, each response waits 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if sys.platform == "linux":  # ASGI cannot close the connection of a client that has stopped reading
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALLED_SECONDS * 1000)
            sockets.append(stack.enter_context(listener))
            port = listener.getsockname()[1]
        yield sockets


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        assert isinstance(self.config.app, Draining)
        self.config.app.drain()
        await super().shutdown(sockets)


async def run(app: ASGIApp, sockets: list[socket.socket], trusted_proxies: Sequence[str]) -> None:
    """Until SIGTERM or SIGINT."""
    for name in _QUIET:
        logging.getLogger(name).setLevel(logging.WARNING)
    config = uvicorn.Config(
        Draining(app),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # it would write the query, in which the provider sends its code
        server_header=False,
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
        timeout_keep_alive=75,  # longer than proxies keep an idle connection, or they would send into a closed one
        timeout_graceful_shutdown=GRACE_SECONDS + 2,
    )
    server = _Server(config)
    # uvicorn raises the signal again when it has stopped, which would cut our own clean-up short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    # Outside the command's span, or all requests would be one trace.
    await asyncio.create_task(server.serve(sockets), context=contextvars.Context())
