"""A session's calls on tenants. The writes are tenancy's own operations, run as the user."""

import contextlib
import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

import tenancy
from platformkit.client import Client, NotFound, WaitTimedOut
from platformkit.errors import Refused
from platformkit.gateway.caller import _Caller, require
from platformkit.gateway.directory import NamespaceAccess, TenantAccess
from platformkit.gateway.failures import Failure, NotReady
from platformkit.model import ChangeSet, Resource
from tenancy import BudgetRequest, BudgetRequestView, Membership, MemberView, Slice, Subnamespace, Tenant
from tenancy.api import names
from tenancy.operations.subnamespaces import mark_for_deletion, request_namespace

_TIMEOUT = 60


def no_such_tenant(name: str) -> NotFound:
    return NotFound(404, "NotFound", f'you have no tenant "{name}"; check the name, or ask its owner for access')


class _SelfService(_Caller):
    async def tenants(self) -> list[TenantAccess]:
        """The user's own, or for an admin all, from the cache."""
        with self._call("list", Tenant, None, None):
            return await self._tenants(None)

    async def tenant(self, name: str) -> TenantAccess:
        """One of `tenants()`. Someone else's is NotFound, like one that does not exist."""
        with self._call("get", Tenant, name, None):
            if found := await self._tenants([name]):
                return found[0]
            raise no_such_tenant(name)

    async def namespaces(self) -> list[NamespaceAccess]:
        """Those in which the user has a role, over all tenants, from the cache."""
        with self._call("list", "Namespace", None, None):
            return self._directory.namespaces(self.user, self.groups)

    async def create_tenant(self, tenant: Tenant, *, dry_run: bool = False, timeout: float = _TIMEOUT) -> ChangeSet:
        """For an admin: `tenancy.create`, which needs no controller. On return the members can deploy."""
        with self._operation("create", Tenant, tenant.name, None, dry_run=dry_run) as client:
            await require(self._client, "create", Tenant.resource_kind)
            return await tenancy.create(client, tenant, dry_run=dry_run, timeout=timeout)

    async def suspend_tenant(self, name: str, *, timeout: float = _TIMEOUT) -> ChangeSet:
        """For an admin: `tenancy.suspend`. On return the members can only read."""
        with self._operation("suspend", Tenant, name, None) as client:
            await require(self._client, "patch", Tenant.resource_kind, name)
            return await tenancy.suspend(client, name, timeout=timeout)

    async def resume_tenant(self, name: str, *, timeout: float = _TIMEOUT) -> ChangeSet:
        """For an admin: undo `suspend_tenant`."""
        with self._operation("resume", Tenant, name, None) as client:
            await require(self._client, "patch", Tenant.resource_kind, name)
            return await tenancy.resume(client, name, timeout=timeout)

    async def create_namespace(
        self,
        tenant: str,
        name: str,
        budget: Slice | Mapping[str, Any] | None = None,
        *,
        expires: datetime | None = None,
        developers: Sequence[str] | None = None,
        viewers: Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> Subnamespace:
        """Ask for TENANT--NAME. `wait(Subnamespace, name, namespace=tenant)` returns once it can be used."""
        with self._call("create", Subnamespace, name, tenant, dry_run=dry_run):
            spec: dict[str, Any] = {"expires": expires, "developers": developers, "viewers": viewers}
            return await request_namespace(self._client, tenant, name, budget or {}, dry_run=dry_run, **spec)

    async def extend_namespace(
        self, tenant: str, name: str, expires: datetime, *, timeout: float = _TIMEOUT
    ) -> ChangeSet:
        """Move the time at which TENANT--NAME is deleted. On return, that is recorded."""
        with self._operation("extend", Subnamespace, name, tenant) as client:
            names.check_name(tenant)
            return await tenancy.extend_namespace(client, tenant, name, expires, timeout=timeout)

    async def delete_namespace(self, tenant: str, name: str, *, dry_run: bool = False) -> None:
        """Have TENANT--NAME destroyed with all that is in it. `delete(Subnamespace, ...)` would keep it."""
        with self._call("delete", "Namespace", names.namespace_name(tenant, name), None, dry_run=dry_run):
            await self._resolve(Subnamespace, tenant)
            await mark_for_deletion(self._client, tenant, name, dry_run=dry_run)

    async def add_member(
        self,
        tenant: str,
        subject: str,
        role: Literal["developer", "viewer"],
        *,
        namespaces: Sequence[str] | None = None,
        expires: datetime | None = None,
        timeout: float = _TIMEOUT,
    ) -> ChangeSet:
        """Write a Membership, and wait until it is in force."""
        with self._operation("create", Membership, subject, tenant) as client:
            return await tenancy.add_member(
                client, tenant, subject, role, namespaces=namespaces, expires=expires, timeout=timeout
            )

    async def remove_member(
        self, subject: str, *, tenant: str | None, dry_run: bool = False, timeout: float = _TIMEOUT
    ) -> ChangeSet:
        """Take someone out of a tenant; with `tenant=None` an admin does so in all. One failure stops no other."""
        with self._operation("delete", Membership, subject, tenant, dry_run=dry_run) as client:
            await self._require_in("delete", Membership, tenant)
            applied = await tenancy.remove_member(client, subject, tenant=tenant, dry_run=dry_run, timeout=timeout)
            if tenant is None and applied.failed:
                whys = [f"{one.tenant}: {Failure.of(one.error).message}" for one in applied.failed if one.error]
                raise Refused(f"{subject} could not be removed from every tenant. {'. '.join(whys)}")
            return applied.or_raise()

    async def list_members(
        self, tenant: str | None = None, *, subject: str | None = None, groups: Collection[str] = ()
    ) -> list[MemberView]:
        """Who can reach a tenant, or what `subject`, who is in `groups`, can reach. With no tenant, for an admin."""
        with self._operation("list", Membership, subject, tenant) as client:
            if not tenant:
                await self._require_in("list", Membership, tenant)
            return await tenancy.list_members(client, tenant, subject=subject, groups=groups)

    async def request_budget(self, request: BudgetRequest) -> ChangeSet:
        """Ask for an increase. It does not wait for an admin's answer."""
        with self._operation("create", BudgetRequest, request.name, request.namespace) as client:
            return await tenancy.request_budget(client, request)

    async def list_budget_requests(self, tenant: str | None = None) -> list[BudgetRequestView]:
        """One tenant's, or for an admin all. Those that wait for an answer come first."""
        with self._operation("list", BudgetRequest, None, tenant) as client:
            await self._require_in("list", BudgetRequest, tenant)
            return await tenancy.list_budget_requests(client, tenant)

    async def approve_budget(self, request: BudgetRequestView, *, timeout: float = _TIMEOUT) -> ChangeSet:
        """For an admin: approve exactly the request that they were shown. On return the quotas have risen."""
        with self._operation("approve", BudgetRequest, request.name, request.tenant) as client:
            await self._require_in("patch", BudgetRequest, request.tenant, "status")
            return await tenancy.approve_budget(client, request, timeout=timeout)

    async def deny_budget(
        self, request: BudgetRequestView, *, reason: str = "", timeout: float = _TIMEOUT
    ) -> ChangeSet:
        """For an admin: deny a request, or take its approval back."""
        with self._operation("deny", BudgetRequest, request.name, request.tenant) as client:
            await self._require_in("patch", BudgetRequest, request.tenant, "status")
            return await tenancy.deny_budget(client, request, reason=reason, timeout=timeout)

    async def _tenants(self, only: Sequence[str] | None) -> list[TenantAccess]:
        return self._directory.tenants(self.user, self.groups, only=only, admin=await self._is_admin())

    async def _is_admin(self) -> bool:
        return not self._directory.problem and await self._admins.include(self._user, self._client)

    async def _require_in(self, verb: str, kind: type[Resource], tenant: str | None, subresource: str = "") -> None:
        """So that a missing right is a 403. Only None means every tenant: an empty name is most likely a slip."""
        if tenant is not None:
            names.check_name(tenant)
        await require(self._client, verb, kind.resource_kind, namespace=tenant, subresource=subresource)

    @contextlib.contextmanager
    def _operation(
        self, verb: str, kind: type[Resource], name: str | None, tenant: str | None, *, dry_run: bool = False
    ) -> Iterator[Client]:
        """A call that sends many requests and may wait, so it counts against the user's `watches` too."""
        client = copy.copy(self._client)
        # The CLI's and the controller's, which could otherwise not remove a field that is applied here.
        client.field_manager = names.OBJECT_NAME
        with self._call(verb, kind, name, tenant, dry_run=dry_run), self._limits.watching(self.user):
            try:
                yield client
            except WaitTimedOut as error:
                raise NotReady(str(error)) from None
