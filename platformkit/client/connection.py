"""What every operation of a Client stands on: who it acts as, where kinds are served, and one request."""

from __future__ import annotations

import builtins
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from platformkit import telemetry
from platformkit.client.codec import AnyKind, parse, serialize
from platformkit.client.discovery import Discovery, path
from platformkit.client.request import Identity, Request
from platformkit.client.transport import Traffic, Transport
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest


class Connection:
    def __init__(self, transport: Transport, identity: Identity, field_manager: str, timeout: float) -> None:
        self._transport = transport
        self._identity = identity
        self._discovery = Discovery()
        self._on_warning: Callable[[str], None] | None = None
        self._before_write: Callable[[], None] | None = None
        self._retries = True
        self._earlier_managers: tuple[str, ...] = ()
        self.field_manager = field_manager
        self.timeout = timeout

    @property
    def server(self) -> str:
        return self._transport.server

    @property
    def namespace(self) -> str:
        """The context's namespace, used for one object that names none."""
        return self._transport.config.namespace

    async def resolve(self, kind: AnyKind | Manifest) -> Kind:
        """Where a class, a name or a manifest's kind is served."""
        if isinstance(kind, Kind):
            return kind
        if isinstance(kind, str):
            return await self._discovery.named(self._fetch, kind)
        if isinstance(kind, dict):
            if not (isinstance(kind.get("apiVersion"), str) and isinstance(kind.get("kind"), str)):
                raise InputError("a manifest needs an apiVersion and a kind")
            return await self._discovery.of(self._fetch, kind["apiVersion"], kind["kind"])
        return kind.resource_kind

    async def kinds(self, verb: str = "list") -> builtins.list[Kind]:
        """Every kind that the cluster serves with `verb`."""
        return await self._discovery.served(self._fetch, verb)

    async def request(
        self, method: str, path: str, *, query: Mapping[str, str] | None = None, accept: str = "application/json"
    ) -> bytes:
        """The body of any other path, such as `/metrics`. The caller escapes `path`."""
        _check_path(path)
        request = Request(method, path, self._identity, query, accept=accept, repeatable=method == "GET")
        with telemetry.span("request", {"url.path": path}):
            return await self._exchange(request)

    @contextlib.asynccontextmanager
    async def stream(self, path: str, *, query: Mapping[str, str] | None = None) -> AsyncIterator[AsyncIterator[bytes]]:
        """The body of a GET as it arrives, such as a pod's log. Entering raises a refusal. Nothing is retried.

        Only the start of the reply has a deadline. The caller escapes `path`.
        """
        _check_path(path)
        request = Request("GET", path, self._identity, query, accept="*/*", on_warning=self._on_warning)

        # In a generator, so that the transport does not take an error in the caller's block for its own.
        async def chunks() -> AsyncGenerator[bytes, None]:
            async with self._transport.stream(request, self.timeout) as body:
                yield b""
                async for chunk in body.iter_any():
                    yield chunk

        async with contextlib.aclosing(chunks()) as opened:
            with telemetry.span("stream", {"url.path": path}):
                await anext(opened)
            yield opened

    async def _exchange(self, request: Request) -> bytes:
        request.repeatable &= self._retries
        request.on_warning = self._on_warning
        request.before_send = None if request.method == "GET" else self._before_write
        return await self._transport.send(request, self.timeout)

    async def _fetch(self, url: str) -> Any:
        return await self._send("GET", url)

    async def _send(
        self,
        method: str,
        url: str,
        query: Mapping[str, str] | None = None,
        body: object = None,
        *,
        content_type: str = "application/json",
        repeatable: bool = True,
    ) -> Any:
        data = None if body is None else serialize(body, as_yaml=content_type.endswith("yaml"))
        request = Request(method, url, self._identity, query, data, content_type, repeatable=repeatable)
        return parse(await self._exchange(request), self.server + url)

    def _path(self, kind: Kind, namespace: str | None, name: str | None = None, subresource: str | None = None) -> str:
        return path(kind, self.namespace if namespace is None else namespace, name, subresource)


def traffic_of(client: Connection) -> Traffic:
    return client._transport.traffic


def _check_path(path: str) -> None:
    if not path.startswith("/"):
        raise InputError(f"{path!r} is not a path on the API server; start it with /")


def operation(verb: str, kind: Kind, name: str | None, namespace: str | None) -> AbstractContextManager[object]:
    if not telemetry.tracing():
        return telemetry.span(verb)
    attributes = {"k8s.kind": kind.kind, "k8s.object.name": name, "k8s.namespace.name": namespace}
    return telemetry.span(f"{verb} {kind.kind}", {key: value for key, value in attributes.items() if value})
