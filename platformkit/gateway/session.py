"""What one end user may ask. Every request carries that user's identity, so the API server decides."""

from __future__ import annotations

import builtins
import contextlib
import copy
import hashlib
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any, overload

from platformkit import telemetry
from platformkit.client import Client, FieldConflict, Forbidden, NotFound, Unreadable, WaitTimedOut
from platformkit.client.internal import AnyKind, R, Selector, T, decode, encode
from platformkit.errors import InputError
from platformkit.gateway.audit import audited
from platformkit.gateway.directory import Directory, NamespaceAccess, TenantAccess
from platformkit.gateway.events import Event, Events
from platformkit.gateway.failures import NotReady
from platformkit.gateway.limits import Limits
from platformkit.gateway.logins import User
from platformkit.model import Kind, Manifest, Resource
from platformkit.model.internal import READY_TYPES, condition_of, ready_condition, stalled_condition
from tenancy import Slice, Subnamespace
from tenancy.internal import mark_for_deletion, names, request_namespace

log = telemetry.get_logger(__name__)

_LONGEST_MANAGER = 128


class Session:
    """From `Gateway.session`. A class gives typed objects; a `Kind` or a name such as `pods` gives manifests."""

    def __init__(self, user: User, client: Client, directory: Directory, limits: Limits) -> None:
        self._user = user
        self._directory = directory
        self._limits = limits
        self._shared_manager = client.field_manager
        self._client = copy.copy(client)
        self._client.field_manager = _field_manager(client.field_manager, user.name)

    @property
    def user(self) -> str:
        return self._user.name

    @property
    def groups(self) -> tuple[str, ...]:
        return self._user.groups

    async def tenants(self) -> builtins.list[TenantAccess]:
        """The user's own, from the cache."""
        self._limits.spend(self.user)
        return self._directory.tenants(self.user, self.groups)

    async def tenant(self, name: str) -> TenantAccess:
        """One of the user's own. Someone else's is NotFound, like one that does not exist."""
        self._limits.spend(self.user)
        if found := self._directory.tenants(self.user, self.groups, only=name or ""):
            return found[0]
        raise NotFound(404, "NotFound", f'you have no tenant "{name}"; check the name, or ask its owner for access')

    async def namespaces(self) -> builtins.list[NamespaceAccess]:
        """The user's own, over all tenants, from the cache."""
        self._limits.spend(self.user)
        return self._directory.namespaces(self.user, self.groups)

    async def create_namespace(
        self, tenant: str, name: str, budget: Slice | Mapping[str, Any] | None = None, *, dry_run: bool = False
    ) -> Subnamespace:
        """Ask for TENANT--NAME. `wait(Subnamespace, name, namespace=tenant)` returns once it can be used."""
        with audited(self._user, "create", "Subnamespace", name, tenant, dry_run):
            self._limits.spend(self.user)
            return await request_namespace(self._client, tenant, name, budget or {}, dry_run=dry_run)

    async def delete_namespace(self, tenant: str, name: str, *, dry_run: bool = False) -> None:
        """Have TENANT--NAME destroyed with all that is in it. `delete(Subnamespace, ...)` would keep it."""
        full = names.namespace_name(tenant, name)
        with audited(self._user, "delete", "Namespace", full, None, dry_run):
            await self._begin(Subnamespace, tenant)
            await mark_for_deletion(self._client, tenant, name, dry_run=dry_run)

    async def apply(self, obj: T, *, namespace: str | None = None, force: bool = False, dry_run: bool = False) -> T:
        """Server-side apply. With `namespace`, the object goes there, and may not name another."""
        body = encode(obj) if isinstance(obj, Resource | dict) else {}
        metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
        name = metadata.get("name")
        named = metadata.get("namespace")
        where = named if namespace is None else namespace
        with audited(self._user, "apply", body.get("kind"), name, where, dry_run):
            if not (name and isinstance(name, str) and isinstance(where, str | None)):
                raise InputError("an object needs metadata.name, and its name and namespace must be text")
            if named and named != where:
                raise InputError(f"the object names namespace {named!r}, not {where!r}; remove metadata.namespace")
            kind = type(obj) if isinstance(obj, Resource) else None
            if (await self._begin(kind or body, where)).namespaced:
                body = body | {"metadata": metadata | {"namespace": where}}
            try:
                written: Any = await self._client.apply(body, force=force, dry_run=dry_run)
            except FieldConflict as conflict:
                # Stored objects may still belong to the one manager that all users once shared.
                if not all(f'"{self._shared_manager}"' in cause.get("message", "") for cause in conflict.causes):
                    raise
                written = await self._client.apply(body, force=True, dry_run=dry_run)
        applied: T = decode(kind, written) if kind else written
        return applied

    async def delete(self, kind: AnyKind, name: str, *, namespace: str | None = None, dry_run: bool = False) -> bool:
        """Ask for deletion; False if there is none."""
        with audited(self._user, "delete", getattr(_kind(kind), "kind", kind), name, namespace, dry_run):
            where = await self._begin(kind, namespace)
            return await self._client.delete(where, name, namespace=namespace, dry_run=dry_run)

    @overload
    async def get(self, kind: type[R], name: str, *, namespace: str | None = None) -> R: ...
    @overload
    async def get(self, kind: Kind | str, name: str, *, namespace: str | None = None) -> Manifest: ...
    async def get(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> Any:
        """One object, or NotFound."""
        return decode(kind, await self._client.get(await self._begin(kind, namespace), name, namespace=namespace))

    @overload
    async def list(
        self,
        kind: type[R],
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> builtins.list[R]: ...
    @overload
    async def list(
        self,
        kind: Kind | str,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> builtins.list[Manifest]: ...
    async def list(
        self,
        kind: AnyKind,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Any:
        """Every match in one namespace. `on_unreadable` takes those that do not fit the class, which else raise."""
        await self._begin(kind, namespace)
        return await self._client.list(kind, namespace=namespace, labels=labels, on_unreadable=on_unreadable)

    @overload
    def watch(
        self,
        kind: type[R],
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Events[R]: ...
    @overload
    def watch(
        self,
        kind: Kind | str,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Events[Manifest]: ...
    def watch(
        self,
        kind: AnyKind,
        *,
        namespace: str | None = None,
        labels: Selector = None,
        on_unreadable: Callable[[Unreadable], None] | None = None,
    ) -> Events[Any]:
        """Every match, then each change, until closed. Within a minute of the user's losing access, it raises.

        `await` it to have a refusal raised before the first event is asked for. An object that does not fit the
        class is left out, and handed to `on_unreadable` or else logged.
        """
        report = on_unreadable or (lambda error: log.warning("a watch left an object out", cause=str(error)))

        async def events() -> AsyncGenerator[Event[Any], None]:
            where = await self._begin(kind, namespace)
            with self._limits.watching(self.user):
                async with contextlib.aclosing(self._client.watch(where, namespace=namespace, labels=labels)) as watch:
                    async for change, obj in watch:
                        try:
                            present = decode(kind, obj) if change in ("ADDED", "MODIFIED") else None
                        except Unreadable as error:
                            report(error)
                        else:
                            yield Event(change, obj["metadata"].get("name", ""), present)

        async def check_access() -> None:
            if not await self._client.may("watch", kind, namespace=namespace):
                where = await self._client.resolve(kind)
                raise Forbidden(403, "Forbidden", f"you may not watch {where} here; ask for access")

        return Events(events(), check_access)

    @overload
    async def wait(
        self,
        kind: type[R],
        name: str,
        until: Callable[[R], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> R: ...
    @overload
    async def wait(
        self,
        kind: Kind | str,
        name: str,
        until: Callable[[Manifest], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> Manifest: ...
    async def wait(
        self,
        kind: AnyKind,
        name: str,
        until: Callable[[Any], object] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 60,
    ) -> Any:
        """The object, once `until` is true of it; by default, once its present spec is Ready, Available or Complete.

        Raises NotReady, with the object's own reason, on a timeout or as soon as its present spec is Stalled.
        """
        where = await self._begin(kind, namespace)
        last: Manifest = {}

        def reached(obj: Manifest) -> bool:
            last.update(obj)
            ready = ready_condition(obj)
            if until(decode(kind, obj)) if until else ready and ready.status == "True":
                return True
            if stalled := stalled_condition(obj):
                why = ": ".join(filter(None, (stalled.reason, stalled.message)))
                raise NotReady(f'{where.kind} "{name}" is stalled: {why or "it gives no reason"}')
            return False

        with self._limits.watching(self.user):
            try:
                return decode(kind, await self._client.wait(where, name, reached, namespace=namespace, timeout=timeout))
            except NotReady:
                raise
            except WaitTimedOut as error:
                why = condition_of(last, *READY_TYPES).get("message") if last else "it does not exist"
                raise NotReady(f"{error}: {why}" if why else str(error)) from None

    async def may(
        self, verb: str, kind: AnyKind, name: str = "", *, namespace: str | None = None, subresource: str = ""
    ) -> bool:
        """Whether the user has this right. Guards and quota can still refuse a write: a dry run asks them too."""
        where = await self._begin(kind, namespace)
        return await self._client.may(verb, where, name, namespace=namespace, subresource=subresource)

    async def _begin(self, kind: AnyKind | Manifest, namespace: str | None) -> Kind:
        self._limits.spend(self._user.name)
        where = await self._client.resolve(kind)
        if where.namespaced and not namespace:  # the client would fall back to the service's own
            raise InputError(f"a {where.kind} is in a namespace; name one")
        return where


def _kind(kind: AnyKind) -> Kind | str:
    return kind.resource_kind if isinstance(kind, type) else kind


def _field_manager(service: str, user: str) -> str:
    """One for each user: an apply removes whatever its manager set before and no longer names."""
    manager = f"{service}:{user}"
    if manager.isprintable() and len(manager.encode()) <= _LONGEST_MANAGER:
        return manager
    return f"{service[:32]}#{hashlib.sha256(manager.encode()).hexdigest()[:24]}"
