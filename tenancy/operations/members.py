"""Take someone out of everything that names them."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from platformkit.client import ApiError, Client, DeadlineExceeded, Forbidden, NotFound
from platformkit.client.retries import attempts
from platformkit.errors import InputError, PlatformkitError, Refused, some
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.members import parse_member
from tenancy.operations.member_lists import without
from tenancy.operations.off_boarding import accounts_warning, off_board, renew_service_accounts
from tenancy.operations.provisioning import refresh
from tenancy.operations.results import Applied, TenantResult
from tenancy.planning.actions import Removal
from tenancy.planning.membership import Members, is_named, member_name
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile import rights
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.kept_bindings import remove_from_copies
from tenancy.reconcile.observe import observe
from tenancy.reconcile.role_bindings import reference, remove_subjects
from tenancy.reconcile.storage import stored_tenant, stored_tenants
from tenancy.reconcile.summary import observe_tenant, read_summary
from tenancy.reconcile.writer import Writer
from tenancy.views.members import list_members

_NOT_OUT = "is `platformkit controller` running? Without it, only an admin's `member remove` ends the access"
_ADMINS_BINDINGS = (*map(names.binding_name, ROLES), names.SUMMARY_NAME, names.PLATFORM_VIEWERS)


async def remove_member(
    client: Client,
    subject: str,
    *,
    tenant: str | None,
    source: str | None = None,
    renew_accounts: bool = False,
    dry_run: bool = False,
    timeout: float = TIMEOUT,
) -> Applied:
    """Take someone out of a tenant's Memberships, Subnamespaces and RoleBindings and, for an admin, out of the Tenant.

    With `source`, a Membership/NAME or Subnamespace/NAME, only that grant ends. With `tenant=None`, an admin off-boards
    them from every tenant, until `readmit_member`; `renew_accounts` then also ends the tokens that they may have taken.
    One failure does not stop the rest.
    """
    member = parse_member(subject)
    admin = await rights.RECONCILE.held(client)
    shared = Writer(client, dry_run=dry_run)
    if tenant is None and not admin:
        message = "only an admin can remove someone from every tenant; name a tenant"
        raise Forbidden(403, "Forbidden", message, flag="--tenant")
    if source is not None and (tenant is None or source.partition("/")[0] not in ("Membership", "Subnamespace")):
        raise InputError("one grant is named as Membership/NAME or Subnamespace/NAME, with its tenant", flag="--by")
    if renew_accounts and tenant is not None:
        raise InputError("service accounts are made anew only in an off-boarding", flag="--all-tenants")
    accounts, results = [], []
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
        try:
            accounts = await off_board(shared, member, observed.values(), timeout)
        except (ApiError, DeadlineExceeded) as failure:  # their access must end all the same
            unrecorded = Refused(f"the off-boarding is not complete, so run this again: {failure}")
            results.append(TenantResult(tenant="*", changes=ChangeSet(), error=unrecorded))
    places = {name: [*one.namespaces, *one.copies] for name, one in observed.items()}
    bindings = await _bindings_naming(client, member, places[tenant] if tenant else [None])
    for name, one in sorted(observed.items()):
        writer = Writer(client, dry_run=dry_run)
        in_tenant = [binding for binding in bindings if binding["metadata"]["namespace"] in places[name]]
        removal = _MemberRemoval(writer, member, stored.get(name), one, admin, timeout)
        error = None
        try:
            await (removal.end_grant(source) if source else removal.run(in_tenant, is_off_boarded=tenant is None))
        except PlatformkitError as failure:
            error = failure
        if error or writer.result.changed or writer.warnings or (in_tenant and not source):
            results.append(TenantResult(tenant=name, changes=writer.result, error=error))
    if renew_accounts:
        await renew_service_accounts(shared, member, accounts)
    elif accounts:
        shared.warnings.append(accounts_warning(member, accounts))
    if admin and not source:
        inside = {place for held in places.values() for place in held}
        shared.warnings += await _what_is_left(client, member, bindings, inside, places[tenant] if tenant else [None])
    return Applied(installed=shared.result, tenants=results)


@dataclass
class _MemberRemoval:
    """In one tenant. An admin then revokes the access; an owner waits for the controller."""

    writer: Writer
    member: Subject
    stored: Manifest | None
    observed: ObservedTenant
    admin: bool
    timeout: float

    async def run(self, bindings: list[Manifest], *, is_off_boarded: bool) -> None:
        """Edit all that names the member. `bindings` are those that do."""
        writer, member, name = self.writer, self.member, self.observed.tenant
        is_listed = member_name(member) in Members.anywhere(self.stored).roles()
        if self.stored and is_listed and self.admin:
            await self._unlist(self.stored, is_off_boarded=is_off_boarded)
        await self._edit_written(lambda _: True)
        removal = Removal(name, frozenset([member_name(member)]))
        refusals = []
        for binding in (one for one in bindings if not names.is_binding_name(one["metadata"]["name"])):
            try:
                await remove_subjects(writer, binding, removal, or_delete=self.admin)
            except Refused as error:  # the rest of their access still ends
                refusals.append(str(error))
        for namespace in self.observed.adopted_namespaces() if self.admin else ():
            await remove_from_copies(writer, namespace, member)
        if is_listed and not self.admin:
            stays = f"the Tenant itself lists {member}, so only an admin can remove them"
            if not writer.result.changed:
                raise Refused(stays)
            writer.warnings.append(f"what owners gave has ended; {stays}")
        if not is_off_boarded and any(key_of(one)[2] == names.PLATFORM_VIEWERS for one in bindings):
            writer.warnings.append(f"{member} still reads {name}, as one of the Platform's viewers")
        is_due = not writer.dry_run and bool(bindings or writer.result.changed or is_listed)
        if is_due:
            await self._take_effect()
        if refusals:
            raise Refused(some(refusals, separator="; "))
        if not is_due:
            return
        # The Platform's viewers, and for an owner those whom the Tenant lists, are not this command's to remove.
        others = (
            _ADMINS_BINDINGS if is_listed and not self.admin else [] if is_off_boarded else [names.PLATFORM_VIEWERS]
        )
        async for _ in attempts(self.timeout, f"{member} to be out; {_NOT_OUT}"):
            left = await _bindings_naming(writer.client, member, [*self.observed.namespaces, *self.observed.copies])
            roles = {key_of(one)[2] for one in left} - names.KINDS_BINDINGS.keys()  # those go with the last role
            if roles <= set(others) and (roles or not left):
                return

    async def end_grant(self, source: str) -> None:
        await self._edit_written(lambda obj: f"{obj['kind']}/{obj['metadata']['name']}" == source)
        if not self.writer.result.changed:
            message = f"{source} does not name {self.member}; `platformkit member list` shows what does"
            raise NotFound(404, "NotFound", message)
        if self.writer.dry_run:
            return
        if self.admin:
            await self._take_effect()
        # A binding of ours for which there is no grant is listed under its own name.
        ended = [f"RoleBinding/{names.delegated_binding_name(role)}" for role in ROLES]
        async for _ in attempts(self.timeout, f"{source} to end; {_NOT_OUT}"):
            views = await list_members(self.writer.client, self.observed.tenant, subject=str(self.member))
            if not any(one.source in ended and one.subject == str(self.member.canonical) for one in views):
                return

    async def _unlist(self, stored: Manifest, *, is_off_boarded: bool) -> None:
        member, name = self.member, self.observed.tenant
        if without(stored["spec"], member)["owners"]:
            await self.writer.edit_spec(stored, partial(without, subject=member))
            if not is_off_boarded:
                self.writer.warnings.append(
                    f'a file of Tenant "{name}" that still names {member} would bring them back'
                )
        elif is_off_boarded:
            self.writer.warnings.append(f"{member} is the only owner of {name}, which is left with none; name another")
        else:
            raise Refused(
                f"{member} is its only owner; name another in the Tenant, or off-board them from every tenant",
                flag="--all-tenants",
            )

    async def _edit_written(self, selects: Callable[[Manifest], bool]) -> None:
        for membership in filter(selects, self.observed.memberships or ()):
            if is_named(self.member, membership["spec"]["subject"]):
                await self.writer.delete(membership)
        for request in filter(selects, self.observed.subnamespaces):
            if without(request.get("spec", {}), self.member) != request.get("spec", {}):
                await self.writer.edit_spec(request, partial(without, subject=self.member))

    async def _take_effect(self) -> None:
        if self.admin:
            name = self.observed.tenant
            # By itself, so that nothing wrong with the tenant can hold it up.
            await revoke_access(self.writer, name, self.timeout, access_only=False)
            if self.stored:  # a whole pass deletes what depended on the member, and updates the statuses
                with contextlib.suppress(Refused):
                    applied = await refresh(self.writer.client, [name], timeout=self.timeout)
                    self.writer.warnings += applied.changes.warnings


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


async def _what_is_left(
    client: Client, member: Subject, bindings: list[Manifest], inside: Collection[str], scopes: Sequence[str | None]
) -> list[str]:
    """`bindings` named the member, and `inside` are the tenants' namespaces."""
    wide = await client.list(CLUSTER_ROLE_BINDINGS, transform=partial(_if_it_names, member))
    left = [f"ClusterRoleBinding {one['name']}" for one in wide if one["name"] != names.PLATFORM_VIEWERS]
    left += ["{} {}/{}".format(*key_of(one)) for one in bindings if key_of(one)[1] not in inside]
    notes = [f"{binding} names {member} too, and was left alone" for binding in left]
    for scope in scopes:
        for one in await client.list(ROLE_BINDINGS, namespace=scope, transform=_if_for_everyone):
            if key_of(one)[1] in inside:
                notes.append("{} {}/{} lets everyone in, and so {} too; delete it".format(*key_of(one), member))
    if member.kind == "User":
        notes.append(f"what {member} has through a group ends only with your identity provider")
    return notes


def _if_for_everyone(binding: Manifest) -> Manifest | None:
    return (
        reference(binding)
        if any(Subject.from_manifest(one).is_everyone for one in binding.get("subjects", ()))
        else None
    )
