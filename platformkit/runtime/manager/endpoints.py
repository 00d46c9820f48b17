"""/healthz, /readyz and /metrics."""

import contextlib
import os
from collections.abc import AsyncIterator, Callable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from platformkit.client import Client
from platformkit.errors import InputError, PlatformkitError
from platformkit.runtime.manager.scrapers import Scrapers, self_signed
from platformkit.runtime.manager.settings import Settings, host_and_port


@contextlib.asynccontextmanager
async def serving(
    settings: Settings,
    problems: Callable[[], list[str]],
    metrics: Callable[[], bytes],
    reviewer: Client | None,
) -> AsyncIterator[None]:
    """With a `reviewer`, the metrics are private, and that client asks the API server about each scraper."""
    scrapers = Scrapers(reviewer) if reviewer else None
    if scrapers and settings.metrics_address == settings.health_address:
        raise InputError("these metrics are served over TLS, and the probes are not; give each address its own port")

    async def health(_: web.Request) -> web.Response:
        # To answer is the proof: a dead task ends the process, and a restart cures no outage.
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        found = problems()
        return web.Response(text="\n".join(found or ["ok"]) + "\n", status=503 if found else 200)

    async def scrape(request: web.Request) -> web.Response:
        if scrapers:
            await scrapers.require(request)
        return web.Response(body=metrics(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    routes: dict[str, list[web.RouteDef]] = {}
    if settings.health_address:
        routes[settings.health_address] = [web.get("/healthz", health), web.get("/readyz", readiness)]
    if settings.metrics_address:
        routes.setdefault(settings.metrics_address, []).append(web.get("/metrics", scrape))
    async with contextlib.AsyncExitStack() as stack:
        for address, served in routes.items():
            app = web.Application()
            app.add_routes(served)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            try:
                context = self_signed() if scrapers and address == settings.metrics_address else None
                await web.TCPSite(runner, *host_and_port(address), ssl_context=context).start()
            except OSError as error:
                cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
                raise PlatformkitError(f"cannot listen on {address} ({cause}); choose another address") from None
        yield
