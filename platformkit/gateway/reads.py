"""A session's reads."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, overload

from platformkit.client import Unreadable
from platformkit.client.codec import AnyKind, R, Selector, T, decode
from platformkit.errors import InputError
from platformkit.gateway.caller import _Caller
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import EVENTS

_LARGEST_PAGE = 500


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """Part of a list."""

    items: list[T]
    next: str | None
    """Pass it as `after` for the next page, within five minutes. None on the last page."""


class _Reads(_Caller):
    @overload
    async def get(self, kind: type[R], name: str, *, namespace: str | None = None) -> R: ...  # type: ignore[overload-overlap]
    @overload
    async def get(
        self, kind: AnyKind, name: str, *, namespace: str | None = None, subresource: str | None = None
    ) -> Manifest: ...
    async def get(
        self, kind: AnyKind, name: str, *, namespace: str | None = None, subresource: str | None = None
    ) -> Any:
        """One object, or NotFound. A subresource, such as `scale`, comes as a manifest."""
        with self._call("get", kind, name, namespace, subresource=subresource):
            if subresource in ("log", "exec", "attach", "portforward", "proxy"):
                raise InputError(f"{subresource} is a stream, and not an object; for a pod's log, use `logs`")
            await self._resolve(kind, namespace)
            return await self._client.get(kind, name, namespace=namespace, subresource=subresource)

    @overload
    async def list(
        self,
        kind: type[R],
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> builtins.list[R]: ...
    @overload
    async def list(
        self,
        kind: Kind | str,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> builtins.list[Manifest]: ...
    async def list(
        self,
        kind: AnyKind,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Any:
        """Every match in one namespace. `on_unreadable` takes those that do not fit the class, which else raise."""
        with self._call("list", kind, None, namespace):
            await self._resolve(kind, namespace)
            return await self._client.list(
                kind, namespace=namespace, labels=labels, fields=fields, on_unreadable=on_unreadable
            )

    @overload
    async def page(
        self,
        kind: type[R],
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        size: int = 100,
        after: str | None = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Page[R]: ...
    @overload
    async def page(
        self,
        kind: Kind | str,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        size: int = 100,
        after: str | None = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Page[Manifest]: ...
    async def page(
        self,
        kind: AnyKind,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        fields: Selector = None,
        size: int = 100,
        after: str | None = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Page[Any]:
        """At most `size` matches, and about 8 MB. All pages show the moment of the first; a late one raises Gone."""
        with self._call("list", kind, None, namespace):
            if not (isinstance(size, int) and 1 <= size <= _LARGEST_PAGE):
                raise InputError(f"a page holds 1 to {_LARGEST_PAGE} objects; choose such a size")
            where = await self._resolve(kind, namespace)
            pages = self._client.pages(where, namespace=namespace, labels=labels, fields=fields, size=size, after=after)
            found = await anext(pages)
            items = []
            for item in found["items"]:
                try:
                    items.append(decode(kind, item))
                except Unreadable as error:
                    if on_unreadable is None:
                        raise
                    on_unreadable(error)
            return Page(items, found["metadata"].get("continue") or None)

    async def events(
        self, kind: AnyKind | None = None, name: str | None = None, *, namespace: str
    ) -> builtins.list[Manifest]:
        """A namespace's Kubernetes Events, oldest first: all of them, those about one kind, or about one object."""
        with self._call("list", EVENTS, None, namespace):
            await self._resolve(EVENTS, namespace)
            fields = {} if name is None else {"involvedObject.name": name}
            if kind is not None:
                fields["involvedObject.kind"] = (await self._client.resolve(kind)).kind
            return sorted(await self._client.list(EVENTS, namespace=namespace, fields=fields), key=last_seen)

    async def may(
        self, verb: str, kind: AnyKind, name: str = "", *, namespace: str | None = None, subresource: str = ""
    ) -> bool:
        """Whether the user has this right. Guards and quota can still refuse a write: a dry run asks them too."""
        with self._call("may", kind, name, namespace, subresource=subresource):
            where = await self._resolve(kind, namespace)
            return await self._client.may(verb, where, name, namespace=namespace, subresource=subresource)


def last_seen(event: Manifest) -> datetime:
    """Events of the older and of the newer API keep their time in different fields."""
    repeated = (event.get("series") or {}).get("lastObservedTime")
    time = repeated or event.get("lastTimestamp") or event.get("eventTime") or event["metadata"]["creationTimestamp"]
    try:
        return datetime.fromisoformat(time)
    except ValueError:  # the API server also takes the year 0
        return datetime.fromisoformat(event["metadata"]["creationTimestamp"])
