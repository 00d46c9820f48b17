"""A loopback proxy in front of the real API server, which records requests and injects faults."""

import asyncio
import json
import ssl
import threading
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL

_HOP_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "content-encoding"}


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    status: int | None = None

    @property
    def is_watch(self):
        return self.query.get("watch") in ("1", "true")

    @property
    def is_write(self):
        return self.method != "GET" and "dryRun" not in self.query and not self.path.endswith("reviews")


def status(code, retry_after=None, message=None):
    """Answer with this code, and never tell the API server."""

    async def fault(proxy, request, seen):
        body = {"kind": "Status", "code": code, "message": message or f"injected {code}"}
        return web.json_response(body, status=code, headers={"Retry-After": str(retry_after)} if retry_after else {})

    return fault


async def reset(proxy, request, seen):
    """Cut the connection before the API server hears of the request."""
    request.transport.abort()
    return web.Response()


async def reset_mid_reply(proxy, request, seen):
    """Let the API server act, and cut the connection in the middle of its reply."""
    return await proxy.forward(request, seen, cut=True)


async def stall(proxy, request, seen):
    """Keep the connection open and say nothing."""
    await asyncio.Event().wait()


class FaultProxy:
    """Runs in its own thread, so it also serves programs that a test waits for."""

    def __init__(self, sandbox, folder):
        self.requests = []
        self.kubeconfig = folder / "proxy.kubeconfig"
        self._sandbox, self._rules, self._watches, self._silent = sandbox, [], set(), set()

    def inject(self, fault, when=lambda seen: True, times=1):
        """Answer the next `times` requests that match `when` with `fault`. None means all of them."""
        self._rules.append([fault, when, times])

    def heal(self):
        self._rules.clear()

    @property
    def writes(self):
        return [seen for seen in self.requests if seen.is_write]

    def silence_watches(self):
        """Open watches stay open, and deliver nothing more."""
        self._silent |= self._watches

    def cut_watches(self):
        for transport in list(self._watches):
            self._loop.call_soon_threadsafe(transport.abort)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        keys, self._upstream = self._sandbox.kubeconfig.parent, self._sandbox.server
        connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=keys / "ca.crt"), limit=0)
        self._http = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout())
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(keys / "server.crt", keys / "server.key")
        app = web.Application(client_max_size=2**23)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.server = f"https://127.0.0.1:{self._runner.addresses[0][1]}"
        config = json.loads(self._sandbox.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = self.server
        self.kubeconfig.write_text(json.dumps(config))

    async def _stop(self):
        await self._runner.cleanup()
        await self._http.close()

    async def _handle(self, request):
        seen = Seen(request.method, request.path, dict(request.query), request.headers, await request.read())
        self.requests.append(seen)
        for rule in self._rules:
            fault, when, times = rule
            if times != 0 and when(seen):
                rule[2] = times and times - 1
                return await fault(self, request, seen)
        return await self.forward(request, seen)

    async def send_on(self, request, seen):
        """Let the API server act and drop its reply, so that a fault may give another."""
        url, headers = URL(self._upstream + request.raw_path, encoded=True), _end_to_end(seen.headers)
        async with self._http.request(seen.method, url, data=seen.body or None, headers=headers) as reply:
            seen.status = reply.status

    async def forward(self, request, seen, cut=False):
        """Pass a request on. A fault of a test's own may call this, before or after doing something else."""
        url, transport = URL(self._upstream + request.raw_path, encoded=True), request.transport
        response = web.StreamResponse()
        if seen.is_watch:
            self._watches.add(transport)
        try:
            headers = _end_to_end(seen.headers)
            async with self._http.request(seen.method, url, data=seen.body or None, headers=headers) as reply:
                seen.status = reply.status
                response.set_status(reply.status)
                response.headers.extend(_end_to_end(reply.headers))
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    if transport in self._silent:
                        break
                    await response.write(chunk[: len(chunk) // 2] if cut else chunk)
                    if cut:
                        raise ConnectionResetError
            if transport in self._silent:
                await asyncio.Event().wait()
        except (aiohttp.ClientError, ConnectionError):
            transport.abort()
        finally:
            self._watches.discard(transport)
        return response


def _end_to_end(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _HOP_HEADERS]
