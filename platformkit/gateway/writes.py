"""A session's writes."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, Literal, overload

from platformkit.client.codec import AnyKind, R, T, encode, like
from platformkit.client.writes import PatchType
from platformkit.errors import InputError
from platformkit.gateway.audit import Attempt
from platformkit.gateway.caller import _Caller
from platformkit.model import Kind, Manifest, Resource


class _Writes(_Caller):
    async def create(self, obj: T, *, namespace: str | None = None, dry_run: bool = False) -> T:
        """Make a new object, or raise AlreadyExists. With `namespace`, it goes there, and may not name another."""
        async with self._writing("create", obj, namespace, None, dry_run) as (body, attempt):
            made = await self._client.create(body, dry_run=dry_run)
            attempt.name = made.get("metadata", {}).get("name")  # the server may have chosen it
        return like(obj, made)

    async def apply(self, obj: T, *, namespace: str | None = None, force: bool = False, dry_run: bool = False) -> T:
        """Server-side apply. With `namespace`, the object goes there, and may not name another."""
        async with self._writing("apply", obj, namespace, None, dry_run) as (body, _):
            written = await self._client.apply(body, force=force, dry_run=dry_run)
        return like(obj, written)

    async def replace(
        self, obj: T, *, namespace: str | None = None, subresource: str | None = None, dry_run: bool = False
    ) -> T:
        """Write the whole object, as from an editor. Raises Conflict if its resourceVersion is stale."""
        async with self._writing("replace", obj, namespace, subresource, dry_run) as (body, _):
            written = await self._client.replace(body, subresource=subresource, dry_run=dry_run)
        return like(obj, written)

    @overload
    async def update(
        self,
        kind: type[R],
        name: str,
        change: Callable[[R], Awaitable[object] | object],
        *,
        namespace: str | None = None,
        subresource: Literal["status"] | None = None,
        dry_run: bool = False,
    ) -> R: ...
    @overload
    async def update(
        self,
        kind: Kind | str,
        name: str,
        change: Callable[[Manifest], Awaitable[object] | object],
        *,
        namespace: str | None = None,
        subresource: Literal["status"] | None = None,
        dry_run: bool = False,
    ) -> Manifest: ...
    async def update(
        self,
        kind: AnyKind,
        name: str,
        change: Callable[[Any], Awaitable[object] | object],
        *,
        namespace: str | None = None,
        subresource: Literal["status"] | None = None,
        dry_run: bool = False,
    ) -> Any:
        """Read an object, let `change` edit it in place, and write it; start again if someone wrote in between."""
        with self._call("update", kind, name, namespace, subresource=subresource, dry_run=dry_run):
            await self._resolve(kind, namespace)
            return await self._client.update(
                kind, name, change, namespace=namespace, subresource=subresource, dry_run=dry_run
            )

    @overload
    async def patch(  # type: ignore[overload-overlap]
        self,
        kind: type[R],
        name: str,
        patch: Manifest | Sequence[Manifest],
        *,
        namespace: str | None = None,
        patch_type: PatchType = "merge",
        dry_run: bool = False,
    ) -> R: ...
    @overload
    async def patch(
        self,
        kind: AnyKind,
        name: str,
        patch: Manifest | Sequence[Manifest],
        *,
        namespace: str | None = None,
        subresource: str | None = None,
        patch_type: PatchType = "merge",
        dry_run: bool = False,
    ) -> Manifest: ...
    async def patch(
        self,
        kind: AnyKind,
        name: str,
        patch: Manifest | Sequence[Manifest],
        *,
        namespace: str | None = None,
        subresource: str | None = None,
        patch_type: PatchType = "merge",
        dry_run: bool = False,
    ) -> Any:
        """Change part of an object. The reply for a subresource comes as a manifest."""
        with self._call("patch", kind, name, namespace, subresource=subresource, dry_run=dry_run):
            _check_patch(patch, patch_type)
            await self._resolve(kind, namespace)
            return await self._client.patch(
                kind, name, patch, namespace=namespace, subresource=subresource, patch_type=patch_type, dry_run=dry_run
            )

    async def post(
        self,
        kind: AnyKind,
        name: str,
        subresource: str,
        body: Manifest,
        *,
        namespace: str | None = None,
        dry_run: bool = False,
    ) -> Manifest:
        """Create a subresource, such as a service account's `token` or a pod's `eviction`."""
        with self._call("create", kind, name, namespace, subresource=subresource, dry_run=dry_run):
            where = await self._resolve(kind, namespace)
            return await self._client.post(where, name, subresource, body, namespace=namespace, dry_run=dry_run)

    async def delete(self, kind: AnyKind, name: str, *, namespace: str | None = None, dry_run: bool = False) -> bool:
        """Ask for deletion; False if there is none."""
        with self._call("delete", kind, name, namespace, dry_run=dry_run):
            where = await self._resolve(kind, namespace)
            return await self._client.delete(where, name, namespace=namespace, dry_run=dry_run)

    @contextlib.asynccontextmanager
    async def _writing(
        self, verb: str, obj: Resource | Manifest, namespace: str | None, subresource: str | None, dry_run: bool
    ) -> AsyncIterator[tuple[Manifest, Attempt]]:
        """A call that sends a whole object, which may come straight from a user. Gives the body to send."""
        body = encode(obj) if isinstance(obj, Resource | dict) else {}
        metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
        name = metadata.get("name") or (metadata.get("generateName") if verb == "create" else None)
        named = metadata.get("namespace")
        where = named if namespace is None else namespace
        with self._call(verb, body.get("kind"), name, where, subresource=subresource, dry_run=dry_run) as attempt:
            if not (name and isinstance(name, str) and isinstance(where, str | None)):
                raise InputError("an object needs metadata.name, and its name and namespace must be text")
            if named and named != where:
                raise InputError(f"the object names namespace {named!r}, not {where!r}; remove metadata.namespace")
            _check_annotations(metadata)
            if (await self._resolve(type(obj) if isinstance(obj, Resource) else body, where)).namespaced:
                body = body | {"metadata": metadata | {"namespace": where}}
            yield body, attempt


def _check_patch(patch: object, patch_type: PatchType) -> None:
    if not isinstance(patch, list | tuple if patch_type == "json" else dict):
        raise InputError('a patch is an object, or with patch_type="json" a list of operations')
    if isinstance(patch, dict):
        _check_annotations(patch.get("metadata", {}))


def _check_annotations(metadata: object) -> None:
    """The client adds a trace's annotation before the server has judged the body."""
    if not (isinstance(metadata, dict) and isinstance(metadata.get("annotations"), dict | None)):
        raise InputError("metadata and metadata.annotations must be objects")
