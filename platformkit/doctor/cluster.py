"""What the checks share: the client, lists that are read once, and one window of metrics."""

import asyncio
import time
from collections.abc import Sequence

from platformkit.client import Client
from platformkit.doctor.metrics import STARTED, Metrics, Window
from platformkit.errors import PlatformkitError
from platformkit.files.documents import Document
from platformkit.model import Kind, Manifest

API_SERVICES = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False)
_READINGS = 6


class Cluster:
    def __init__(self, client: Client, documents: Sequence[Document], window: float) -> None:
        self.client = client
        self.without_retries = client.without_retries()
        """For probes: the first failure is the answer."""
        self.documents = documents
        self.measurements: dict[str, float | str] = {}
        self._lists: dict[Kind, asyncio.Task[list[Manifest]]] = {}
        self._seconds = window
        self._first: tuple[float, Metrics] | PlatformkitError = PlatformkitError("the metrics were not read")
        self._window: asyncio.Task[Window] | None = None

    async def all(self, kind: Kind) -> list[Manifest]:
        if kind not in self._lists:
            self._lists[kind] = asyncio.create_task(self.client.list(kind))
        return await self._lists[kind]

    async def open_window(self) -> None:
        try:
            self._first = await self._read()
        except PlatformkitError as error:
            self._first = error

    async def window(self) -> Window:
        """The first call closes the window, so it comes after the probes that should show in it."""
        self._window = self._window or asyncio.create_task(self._close_window())
        return await self._window

    async def _close_window(self) -> Window:
        if isinstance(self._first, PlatformkitError):
            raise self._first
        start, first = self._first
        await asyncio.sleep(start + self._seconds - time.monotonic())
        for _ in range(_READINGS):
            end, last = await self._read()
            # Behind a load balancer another API server may answer, and its counters are its own.
            if abs(last.total(STARTED) - first.total(STARTED)) < 2:
                return Window(end - start, last.since(first), last)
        raise PlatformkitError("two readings of /metrics never came from one API server")

    async def _read(self) -> tuple[float, Metrics]:
        page = await self.client.request("GET", "/metrics", accept="text/plain")
        return time.monotonic(), Metrics.parse(page)
