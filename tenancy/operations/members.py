"""Let someone in by a Membership, and take them out of everything that names them."""

import contextlib
import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Literal

from platformkit.client import Client, Forbidden
from platformkit.client.retries import attempts, retry_on_conflict
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from platformkit.model.metadata import terminating
from platformkit.model.status import ready_condition
from rbac import Subject
from tenancy.api import names
from tenancy.api.members import parse_member
from tenancy.api.membership import Membership
from tenancy.operations.member_lists import without
from tenancy.operations.provisioning import refresh
from tenancy.operations.results import Applied, TenantResult
from tenancy.operations.subnamespaces import NO_CONTROLLER, require_ahead
from tenancy.planning.actions import Removal
from tenancy.planning.delegation import PARTLY_GRANTED
from tenancy.planning.membership import Members, is_named, member_name
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.status import state_of
from tenancy.reconcile import rights
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.kept_bindings import remove_from_copies
from tenancy.reconcile.observe import observe
from tenancy.reconcile.role_bindings import reference, remove_subjects
from tenancy.reconcile.storage import stored_tenant, stored_tenants
from tenancy.reconcile.summary import observe_tenant, read_summary
from tenancy.reconcile.writer import Writer, changed_meanwhile

_KIND = Membership.resource_kind
_NOT_OUT = "is `platformkit controller` running? Without it, only an admin's `member remove` ends the access"


async def add_member(
    client: Client,
    tenant: str,
    subject: str,
    role: Literal["developer", "viewer"],
    *,
    namespaces: Sequence[str] | None = None,
    expires: datetime | None = None,
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """Write a Membership, and wait until it is in force. For the same subject and namespaces, it replaces the last."""
    names.check_name(tenant)
    require_ahead(expires)
    scope = None if namespaces is None else sorted(set(namespaces))
    name = _membership_name(subject, scope)
    wanted = Membership.new(
        name, namespace=tenant, subject=subject, role=role, namespaces=scope, expires=expires
    ).to_manifest()
    wanted.pop("status", None)
    writer = Writer(client)
    if admin := await rights.RECONCILE.held(client):
        await stored_tenant(client, tenant)
        await refresh(client, [tenant], timeout=timeout)  # an earlier removal must be seen through first

    async def write(_: bool) -> None:
        live = await client.find(_KIND, name, namespace=tenant)
        if live and (terminating(live) or state_of(live)[0] == "Ended"):
            await writer.delete(live)
            raise changed_meanwhile(live)  # a finalizer may hold it, so it is read again
        await writer.put(wanted, live)

    await retry_on_conflict(write, timeout, creates=True)
    changes = writer.result
    if admin:
        changes.changes += (await refresh(client, [tenant], timeout=timeout)).or_raise().changed
    async for _ in attempts(timeout, f"{subject} to be let in; {NO_CONTROLLER}"):
        if (live := await client.find(_KIND, name, namespace=tenant)) is None:
            raise Refused(f"the Membership was deleted at once, as when an admin has just removed {subject}")
        state, message = state_of(live)
        if state == "Ready":
            ready = ready_condition(live)
            changes.warnings += [message] if ready and ready.reason == PARTLY_GRANTED else []
            break
        if state != "Pending":
            await writer.delete(live)
            raise Refused(f"{subject} was not let in: {message}")
    return changes


def _membership_name(subject: str, namespaces: list[str] | None) -> str:
    words = "-".join(re.findall("[a-z0-9]+", subject.lower()))[:40].strip("-") or "member"
    return f"{words}-{hashlib.sha256(repr((subject, namespaces)).encode()).hexdigest()[:8]}"


async def remove_member(
    client: Client, subject: str, *, tenant: str | None, dry_run: bool = False, timeout: float = TIMEOUT
) -> Applied:
    """Take someone out of a tenant's Memberships, Subnamespaces and RoleBindings and, for an admin, out of the Tenant.

    With `tenant=None`, an admin does that in every tenant. One failure does not stop the rest.
    """
    member = parse_member(subject)
    admin = await rights.RECONCILE.held(client)
    if tenant is None and not admin:
        message = "only an admin can remove someone from every tenant; name a tenant"
        raise Forbidden(403, "Forbidden", message, flag="--tenant")
    if tenant is not None:
        names.check_name(tenant)
        stored = {
            tenant: await stored_tenant(client, tenant)
            if admin
            else (await read_summary(client, tenant)).tenant.to_manifest()
        }
        observed = {tenant: await observe_tenant(client, tenant)}
    else:
        stored = await stored_tenants(client)
        observed = {name: ObservedTenant(name) for name in stored} | await observe(client)
    bindings = await _bindings_naming(client, member, list(observed[tenant].namespaces) if tenant else [None])
    results = []
    for name, one in sorted(observed.items()):
        writer = Writer(client, dry_run=dry_run)
        in_tenant = [binding for binding in bindings if binding["metadata"]["namespace"] in one.namespaces]
        error = None
        try:
            await _remove(writer, member, stored.get(name), one, in_tenant, admin=admin, timeout=timeout)
        except PlatformkitError as failure:
            error = failure
        if error or writer.result.changed:
            results.append(TenantResult(tenant=name, changes=writer.result, error=error))
    return Applied(
        installed=ChangeSet(changes=[], warnings=await _what_is_left(client, member) if admin else []), tenants=results
    )


async def _remove(
    writer: Writer,
    member: Subject,
    stored: Manifest | None,
    observed: ObservedTenant,
    bindings: list[Manifest],
    *,
    admin: bool,
    timeout: float,
) -> None:
    """Edit all that names the member. An admin then revokes their access; an owner waits for the controller."""
    name = observed.tenant
    is_listed = member_name(member) in Members.anywhere(stored).roles()
    if is_listed and not admin:
        raise Refused(f"the Tenant itself lists {member}, so only an admin can remove them")
    if stored and is_listed:
        if not without(stored["spec"], member)["owners"]:
            raise Refused(f"{member} is its only owner; name another in the Tenant, or suspend or delete it")
        await writer.edit_spec(stored, partial(without, subject=member))
        writer.warnings.append(f'a file of Tenant "{name}" that still names {member} would bring them back')
    for membership in observed.memberships or ():
        if is_named(member, membership["spec"]["subject"]):
            await writer.delete(membership)
    for request in observed.subnamespaces:
        if without(request.get("spec", {}), member) != request.get("spec", {}):
            await writer.edit_spec(request, partial(without, subject=member))
    removal = Removal(name, frozenset([member_name(member)]))
    for binding in (one for one in bindings if not names.is_binding_name(one["metadata"]["name"])):
        await remove_subjects(writer, binding, removal)
    for namespace in observed.adopted_namespaces() if admin else ():
        await remove_from_copies(writer, namespace, member)
    if writer.dry_run or not (bindings or writer.result.changed):
        return
    if admin:
        await revoke_access(writer, name, timeout)  # by itself, so that nothing wrong with the tenant can hold it up
        # A whole pass deletes what depended on them, and updates the statuses.
        applied = await refresh(writer.client, [name], timeout=timeout) if stored else Applied(installed=ChangeSet())
        writer.warnings += applied.changes.warnings
    async for _ in attempts(timeout, f"{member} to be out; {_NOT_OUT}"):
        if not await _bindings_naming(writer.client, member, list(observed.namespaces)):
            return


async def _bindings_naming(client: Client, member: Subject, scopes: Sequence[str | None]) -> list[Manifest]:
    found = []
    for scope in scopes:
        with contextlib.suppress(Forbidden) if scope else contextlib.nullcontext():  # closed to this owner
            found += await client.list(ROLE_BINDINGS, namespace=scope, transform=partial(_if_it_names, member))
    return found


def _if_it_names(member: Subject, binding: Manifest) -> Manifest | None:
    namespace = binding["metadata"].get("namespace")
    if any(Subject.from_manifest(one, namespace) == member.canonical for one in binding.get("subjects", ())):
        return reference(binding) if namespace else {"name": binding["metadata"]["name"]}
    return None


async def _what_is_left(client: Client, member: Subject) -> list[str]:
    wide = await client.list(CLUSTER_ROLE_BINDINGS, transform=partial(_if_it_names, member))
    notes = [f"ClusterRoleBinding {one['name']} names {member} too, and was left alone" for one in wide]
    return [
        *notes,
        *(
            [f"what {member} has through a group ends only with your identity provider"]
            if member.kind == "User"
            else []
        ),
    ]
