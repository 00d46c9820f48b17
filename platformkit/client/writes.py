"""A Client's writes. Each gives back the object as the cluster has it, in the form that it was given."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import functools
import inspect
import itertools
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, overload

from platformkit import telemetry
from platformkit.client import tracing
from platformkit.client.codec import AnyKind, R, T, decode, encode, like
from platformkit.client.connection import operation
from platformkit.client.defaults import has_defaults, without_defaults
from platformkit.client.errors import AlreadyExists, Conflict, FieldConflict, Forbidden, Invalid, NotFound
from platformkit.client.polling import backoff
from platformkit.client.reads import Reads
from platformkit.client.tracing import with_trace
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest, Resource, unknown_fields
from platformkit.model.patch import merge_patch, replay

PatchType = Literal["merge", "json", "strategic"]

_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
}


class Writes(Reads):
    async def create(self, obj: T, *, dry_run: bool = False) -> T:
        """Make a new object, or raise AlreadyExists."""
        where, body, name, namespace = await self._locate(obj)
        # A second try under a generated name would make a second object. A review is never stored.
        repeatable = bool(name) or dry_run or where.kind.endswith("Review")
        with _asking(dry_run), operation("create", where, name, namespace):
            url = self._path(where, namespace)
            if not dry_run and tracing.traced(where):
                body = tracing.stamped(body)
            return like(obj, await self._send("POST", url, self._writing(dry_run), body, repeatable=repeatable))

    async def apply(
        self,
        obj: T,
        *,
        subresource: str | None = None,
        field_manager: str | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> T:
        """Server-side apply. Raises FieldConflict for a field that another manager owns, unless `force`.

        A class's default that the caller did not set is left out where another manager owns the field.
        """
        where, body, name, namespace = await self._locate(obj)
        url = self._path(where, namespace, name or "", subresource)

        async def send(body: Manifest, force: bool) -> T:
            query = self._writing(dry_run, field_manager) | ({"force": "true"} if force else {})
            patch = functools.partial(self._send, "PATCH", url, query, content_type="application/apply-patch+yaml")
            sent = add_trace(body) if add_trace else body
            try:
                return like(obj, await patch(sent))
            except FieldConflict as conflict:
                if sent is body or tracing.TRACEPARENT not in conflict.message:
                    raise
                return like(obj, await patch(body))  # another writer has just left its own trace

        def is_with_ourselves(conflict: FieldConflict) -> bool:
            """The server counts a manager's creates and patches as another manager than its applies."""
            ours = [f'conflict with "{one}"' for one in (field_manager or self.field_manager, *self._earlier_managers)]
            messages = [cause.get("message", "") for cause in conflict.causes]
            return bool(messages) and all(message.startswith(tuple(ours)) for message in messages)

        with _asking(dry_run), operation("apply", where, name, namespace):
            add_trace = None
            if name and not (dry_run or subresource or tracing.reconciling.get()) and tracing.traced(where):
                with contextlib.suppress(Forbidden), telemetry.expecting(Forbidden):  # an apply needs no right to read
                    live = await self.find(where, name, namespace=namespace)
                    add_trace = functools.partial(with_trace, live=live, manager=field_manager or self.field_manager)
            if has_defaults(body):
                try:
                    with telemetry.expecting(FieldConflict):
                        return await send(body, False)
                except FieldConflict as conflict:
                    body = without_defaults(body, [cause.get("field", "") for cause in conflict.causes])
            try:
                return await send(body, force)
            except FieldConflict as conflict:
                if not is_with_ourselves(conflict):
                    raise
                return await send(body, True)

    async def replace(self, obj: T, *, subresource: str | None = None, dry_run: bool = False) -> T:
        """Write the whole object. Raises Conflict if its resourceVersion is stale."""
        where, body, name, namespace = await self._locate(obj)
        with _asking(dry_run), operation("replace", where, name, namespace):
            url = self._path(where, namespace, name or "", subresource)
            return like(obj, await self._send("PUT", url, self._writing(dry_run), body))

    @overload
    async def patch(  # type: ignore[overload-overlap]
        self,
        kind: type[R],
        name: str,
        patch: Manifest | Sequence[Manifest],
        *,
        namespace: str | None = None,
        patch_type: PatchType = "merge",
        field_manager: str | None = None,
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
        field_manager: str | None = None,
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
        field_manager: str | None = None,
        dry_run: bool = False,
    ) -> Any:
        """Change part of an object. The reply for a subresource comes as a manifest."""
        if patch_type not in _PATCH_TYPES:
            raise InputError(f"{patch_type!r} is not a type of patch; choose from {', '.join(_PATCH_TYPES)}")
        where = await self.resolve(kind)
        with _asking(dry_run), operation("patch", where, name, namespace):
            if not (dry_run or subresource) and tracing.traced(where) and tracing.is_edit(patch):
                patch = tracing.stamped(patch)
            patched = await self._send(
                "PATCH",
                self._path(where, namespace, name, subresource),
                self._writing(dry_run, field_manager),
                patch,
                content_type=_PATCH_TYPES[patch_type],
                repeatable=dry_run or patch_type != "json",  # a JSON patch can append
            )
            return patched if subresource else decode(kind, patched)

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
        """Read an object, let `change` edit it in place, and write it; start again if someone wrote in between.

        Only the difference is sent, so fields that the class does not know are kept, and no change is no write.
        """
        where = await self.resolve(kind)
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.timeout
        with operation("update", where, name, namespace):
            for attempt in itertools.count():
                stored = await self.get(where, name, namespace=namespace)
                obj = decode(kind, copy.deepcopy(stored))
                before = copy.deepcopy(encode(obj))
                if inspect.isawaitable(outcome := change(obj)):
                    outcome = await outcome
                # A function that returns a changed copy means that copy.
                if isinstance(outcome, type(obj)) and "metadata" in encode(outcome):
                    unknown_fields.inherit(outcome, obj)
                else:
                    outcome = obj
                patch = merge_patch(stored, replay(stored, before, encode(outcome)))
                if not patch:
                    return obj
                patch.setdefault("metadata", {})["resourceVersion"] = before["metadata"]["resourceVersion"]
                try:
                    written = await self.patch(
                        where, name, patch, namespace=namespace, subresource=subresource, dry_run=dry_run
                    )
                    return decode(kind, written)
                except Conflict:
                    if loop.time() > deadline:
                        raise
                await asyncio.sleep(backoff(attempt, 0.01, 1))
        return None

    async def delete(
        self,
        kind: AnyKind,
        name: str,
        *,
        namespace: str | None = None,
        uid: str | None = None,
        resource_version: str | None = None,
        propagation: Literal["Background", "Foreground", "Orphan"] = "Background",
        grace_seconds: int | None = None,
        dry_run: bool = False,
    ) -> bool:
        """Ask for deletion; False if there is none. A `uid` or `resource_version` that differs is a Conflict."""
        where = await self.resolve(kind)
        options = {
            "preconditions": {"uid": uid, "resourceVersion": resource_version},
            "propagationPolicy": propagation,
            "gracePeriodSeconds": grace_seconds,
            "dryRun": ["All"] if dry_run else None,
        }
        with telemetry.expecting(NotFound), _asking(dry_run), operation("delete", where, name, namespace):
            try:
                await self._send("DELETE", self._path(where, namespace, name), None, options)
            except NotFound:
                return False
            return True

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
        where = await self.resolve(kind)
        with operation(f"create {subresource} of", where, name, namespace):
            url = self._path(where, namespace, name, subresource)
            reply: Manifest = await self._send("POST", url, self._writing(dry_run), body, repeatable=dry_run)
            return reply

    def _writing(self, dry_run: bool, field_manager: str | None = None) -> dict[str, str]:
        # Without Strict, the server drops a misspelt field in silence.
        query = {"fieldManager": field_manager or self.field_manager, "fieldValidation": "Strict"}
        return query | {"dryRun": "All"} if dry_run else query

    async def _locate(self, obj: Resource | Manifest) -> tuple[Kind, Manifest, str | None, str | None]:
        body = encode(obj)
        metadata = body.get("metadata") or {}
        where = await self.resolve(obj if isinstance(obj, dict) else type(obj))
        return where, body, metadata.get("name"), metadata.get("namespace") or None


def _asking(dry_run: bool) -> contextlib.AbstractContextManager[None]:
    """A dry run is a question, so a refusal is its answer and no failure."""
    return telemetry.expecting(AlreadyExists, Forbidden, Invalid) if dry_run else telemetry.expecting()
