"""One identity's way to the API server: where kinds are served, and one request."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import aiohttp

from platformkit import telemetry
from platformkit.client.codec import AnyKind, kind_of, parse, serialize
from platformkit.client.discovery import Discovery, path
from platformkit.client.paging import PAGE_SIZE, read_pages
from platformkit.client.request import Identity, Request
from platformkit.client.transport import Transport
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, slots=True)
class Connection:
    transport: Transport
    identity: Identity
    field_manager: str
    timeout: float
    discovery: Discovery = field(default_factory=Discovery)
    on_warning: Callable[[str], None] | None = None
    before_write: Callable[[], None] | None = None
    retries: bool = True
    earlier_managers: tuple[str, ...] = ()
    """Field managers whose fields an apply takes as its own."""

    @property
    def namespace(self) -> str:
        return self.transport.config.namespace

    async def resolve(self, kind: AnyKind | Manifest) -> Kind:
        if isinstance(kind, str):
            return await self.discovery.named(self.fetch, kind)
        if isinstance(kind, dict):
            if not (isinstance(kind.get("apiVersion"), str) and isinstance(kind.get("kind"), str)):
                raise InputError("a manifest needs an apiVersion and a kind")
            return await self.discovery.of(self.fetch, kind["apiVersion"], kind["kind"])
        return kind_of(kind)

    def path(self, kind: Kind, namespace: str | None, name: str | None = None, subresource: str | None = None) -> str:
        return path(kind, self.namespace if namespace is None else namespace, name, subresource)

    async def exchange(self, request: Request, timeout: float | None = None) -> bytes:
        request.repeatable &= self.retries
        request.on_warning = self.on_warning
        request.before_send = None if request.method == "GET" else self.before_write
        return await self.transport.send(request, timeout or self.timeout)

    async def open(self, request: Request) -> aiohttp.ClientResponse:
        request.on_warning = self.on_warning
        return await self.transport.open(request, self.timeout)

    async def fetch(self, url: str) -> Manifest:
        return await self.send("GET", url)

    async def send(
        self,
        method: str,
        url: str,
        query: Mapping[str, str] | None = None,
        body: object = None,
        *,
        content_type: str = "application/json",
        repeatable: bool = True,
    ) -> Manifest:
        data = None if body is None else serialize(body, as_yaml=content_type.endswith("yaml"))
        request = Request(method, url, self.identity, query, data, content_type, repeatable=repeatable)
        reply: Manifest = parse(await self.exchange(request), self.transport.server + url)
        return reply

    def pages(
        self, kind: Kind, namespace: str | None, query: Mapping[str, str], size: int = PAGE_SIZE
    ) -> AsyncIterator[Manifest]:
        url = path(kind, namespace)

        def fetch(query: Mapping[str, str], max_bytes: int | None) -> Awaitable[bytes]:
            return self.exchange(Request("GET", url, self.identity, query, max_bytes=max_bytes))

        return read_pages(fetch, self.transport.server + url, kind, query, size)


def operation(verb: str, kind: Kind, name: str | None, namespace: str | None) -> AbstractContextManager[object]:
    if not telemetry.tracing():
        return telemetry.span(verb)
    attributes = {"k8s.kind": kind.kind, "k8s.object.name": name, "k8s.namespace.name": namespace}
    return telemetry.span(f"{verb} {kind.kind}", {key: value for key, value in attributes.items() if value})


@dataclass(slots=True)
class Call:
    """One use of a verb. It is as the caller gave it, so nothing here is known to be text."""

    verb: str
    kind: object
    name: object = None
    namespace: object = None
    subresource: object = None
    dry_run: bool = False
