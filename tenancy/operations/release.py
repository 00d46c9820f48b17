"""Let namespaces go: an adopted one as it was, and one that we made with its Pod Security and none of its access.

Each is marked first. From then on no pass writes there, so the Tenant can change or go without its team losing a
binding. The mark goes last, so a run that is stopped can be repeated.
"""

import contextlib
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from platformkit.client import Client, NotFound
from platformkit.client.retries import each, retry_on_conflict
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Kind, Manifest
from platformkit.model.kinds import CLUSTER_ROLES, NAMESPACES, ROLE_BINDINGS, ROLES
from platformkit.model.metadata import key_of, label
from rbac import Bindings, Subject
from tenancy.api import names
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.provisioning import refresh
from tenancy.planning.actions import Removal
from tenancy.planning.membership import AccessRecord, member_name
from tenancy.planning.namespace_life import NamespaceRecord, namespace_records
from tenancy.planning.namespace_object import as_it_was
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, TENANT_WRITTEN_KINDS, ObservedTenant, trim_written
from tenancy.planning.ownership import is_being_released, origin_of
from tenancy.planning.steps import in_deletion_order
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.kept_bindings import give_back, grants_our_role
from tenancy.reconcile.observe import observe
from tenancy.reconcile.off_boarded import read_off_boarded
from tenancy.reconcile.role_bindings import can_let_someone_in, delete_binding, reference, remove_subjects
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Writer, changed_meanwhile


async def release(
    client: Client, name: str, *, namespaces: Collection[str] = (), dry_run: bool = False, timeout: float = TIMEOUT
) -> ChangeSet:
    """Take all of ours out of these `namespaces`, and leave what runs there.

    With none named, do that for all that were adopted, delete the Tenant, and keep those that we made, read-only.
    """
    names.check_name(name)
    writer = Writer(client, dry_run=dry_run)
    observed = (await observe(client, [name], access_only=True))[name]
    stored = await client.find(Tenant.resource_kind, name)
    if not (stored or observed.namespaces):
        raise no_such_tenant(name)
    records = namespace_records(stored, observed, datetime.now(UTC))
    leaving = _choose(name, records, namespaces)
    writer.warnings += _consequences(name, records, stored, leaving, is_whole=not namespaces)
    if namespaces:
        writer.warnings += await _bindings_that_lead_out(client, observed, leaving)
    for namespace in leaving if not dry_run else ():
        # One that we made is read-only meanwhile, so that nobody adds a binding behind us.
        labels = {names.RELEASING_LABEL: namespace} | (
            {names.STATE_LABEL: "abandoned"} if records[namespace].made_by_us else {}
        )
        await client.patch(NAMESPACES, namespace, {"metadata": {"labels": labels}})
    if stored and namespaces:
        await writer.edit_spec(stored, lambda spec: _without_entries(spec, leaving))
    elif stored:
        await writer.delete(stored)
    if not (namespaces or dry_run):
        await revoke_access(writer, name, timeout)
    if name in leaving or (not namespaces and name in observed.namespaces):
        await delete_written(writer, name, TENANT_WRITTEN_KINDS if name in leaving else TENANT_WRITTEN_KINDS[1:])
    await each(lambda namespace: finish_release(writer, namespace, timeout), leaving, width=4)
    changes = writer.result
    if stored and namespaces and not dry_run:
        rest = await refresh(client, [name], timeout=timeout)  # the slices return to the home namespace
        changes.changes += rest.changes.changed
        changes.warnings += [f"the rest of the tenant was not brought up to date: {one.error}" for one in rest.failed]
    return changes


def _choose(tenant: str, records: dict[str, NamespaceRecord], named: Collection[str]) -> list[str]:
    possible = {name: one for name, one in records.items() if one.allows("release")}
    if any(name in possible and possible[name].state == "Releasing" for name in named):
        named = [name for name in named if name in possible]  # the run that was stopped has released the others
    for name in named:
        if name not in possible:
            raise InputError(f'tenant "{tenant}" has no namespace "{name}"; it has: {", ".join(possible) or "none"}')
        if possible[name].declared_by == "Tenant":
            raise InputError(f'"{name}" is the home namespace, which holds the budget; release the whole tenant first')
    return list(dict.fromkeys(named)) or [
        name for name, one in possible.items() if not one.made_by_us or one.state == "Releasing"
    ]


def _consequences(
    tenant: str, records: dict[str, NamespaceRecord], stored: Manifest | None, leaving: list[str], *, is_whole: bool
) -> list[str]:
    notes = []
    if listed := [name for name in leaving if names.SEPARATOR not in name]:
        notes.append(
            f"a file that still lists {', '.join(listed)} with adopt: true would adopt again; "
            "change it first if GitOps applies it"
        )
    if made := [name for name in leaving if records[name].made_by_us]:
        notes.append(
            f"{', '.join(made)} keeps its Pod Security level, and loses its limits, its NetworkPolicies and all access "
            "that the tenant gave. Its pods are no longer filled in, so one that relies on that cannot restart"
        )
    if stored and stored["spec"].get("suspended") and leaving:
        notes.append("the tenant is suspended, and its team's own bindings work again once released")
    if kept := [name for name in records if name not in leaving and is_whole]:
        notes.append(
            f"{', '.join(kept)} was made by platformkit, and is kept with its contents and limits, read-only, with no "
            f"access for any person; `platformkit tenant delete {tenant}` destroys it, and it can be released "
            "by name"
        )
    return notes


async def _bindings_that_lead_out(client: Client, observed: ObservedTenant, leaving: list[str]) -> list[str]:
    """They are the team's own, so they stay. Their service accounts become guests, whoever gets that namespace next."""

    def warning(binding: Manifest) -> Manifest | None:
        _, namespace, name = key_of(binding)
        subjects = (Subject.from_manifest(one, namespace) for one in binding.get("subjects", ()))
        home = next((one.account_namespace for one in subjects if one.account_namespace in leaving), None)
        text = f"RoleBinding {namespace}/{name[:253]} still lets in service accounts of {home}"
        return {"text": text} if home and not names.is_binding_name(name) else None

    staying = [name for name in observed.namespaces if name not in leaving]
    lists = await each(lambda name: client.list(ROLE_BINDINGS, namespace=name, transform=warning), staying, width=4)
    return [one["text"] for found in lists for one in found]


def _without_entries(spec: Manifest, leaving: list[str]) -> Manifest:
    kept = [entry for entry in spec.get("namespaces", ()) if entry["name"] not in leaving]
    return {key: value for key, value in spec.items() if key != "namespaces"} | ({"namespaces": kept} if kept else {})


async def finish_release(writer: Writer, name: str, timeout: float) -> None:
    """For a namespace that has the mark."""
    client = writer.client
    home, _, subnamespace = name.partition(names.SEPARATOR)
    if subnamespace and (request := await client.find(Subnamespace.resource_kind, subnamespace, namespace=home)):
        await writer.delete(request)

    async def restore_namespace(_: bool) -> None:
        namespace = await client.get(NAMESPACES, name)
        if not (writer.dry_run or is_being_released(namespace)):
            raise Refused(f'namespace "{name}" changed while it was being released; look at it, and run this again')
        if await _delete_ours(writer, namespace) and not writer.dry_run:
            # A pass that began before the mark may still write, so we look until nothing is left.
            raise changed_meanwhile(namespace)
        await writer.patch(namespace, {"metadata": as_it_was(namespace)})

    await retry_on_conflict(restore_namespace, timeout)


async def _delete_ours(writer: Writer, live: Manifest) -> bool:
    """Whether there was anything."""
    client = writer.client
    namespace = live["metadata"]["name"]
    kinds = [kind for kind in (*MANAGED_KINDS, *COPIED_KINDS) if kind != ROLE_BINDINGS]
    managed = f"{names.TENANT_LABEL},{names.MANAGED_LABEL}"
    ours = [obj for kind in kinds for obj in await client.list(kind, namespace=namespace, labels=managed)]
    # When a Tenant goes, all of its members are marked as removed, and those are the team.
    is_abandoned = label(live, names.STATE_LABEL) == "abandoned"
    off_boarded = (await read_off_boarded(client)).member_names
    await give_back(writer, ours, off_boarded.union(() if is_abandoned else AccessRecord.of(live).removed))
    bindings = await client.list(ROLE_BINDINGS, namespace=namespace, transform=_if_ours)
    for binding in bindings:
        await delete_binding(writer, binding)
    if origin_of(label(live, names.TENANT_LABEL) or "", live) != "adopted":
        await _end_tenants_bindings(writer, namespace)
    for obj in in_deletion_order(ours):
        await writer.delete(obj)
    return bool(bindings or ours)


async def _end_tenants_bindings(writer: Writer, namespace: str) -> None:
    """As `uninstall` does: only the namespace's own service accounts stay, and only where they can let nobody in."""
    client = writer.client
    roles = [*await client.list(ROLES, namespace=namespace), *await client.list(CLUSTER_ROLES)]
    for live in await client.list(ROLE_BINDINGS, namespace=namespace):
        [binding] = Bindings(roles, [live])
        others = frozenset(member_name(one) for one in binding.subjects if one.account_namespace != namespace)
        if _if_ours(live):
            continue
        if any(map(can_let_someone_in, binding.rules)):
            await delete_binding(writer, live)
        elif others:
            await remove_subjects(writer, reference(live), Removal("", others))


def _if_ours(binding: Manifest) -> Manifest | None:
    return reference(binding) if grants_our_role(binding) or label(binding, names.MANAGED_LABEL) else None


async def delete_written(writer: Writer, home: str, kinds: Sequence[Kind]) -> None:
    """Delete what the tenant wrote of these kinds of ours. No namespace goes with a Subnamespace."""
    for kind in kinds:
        with contextlib.suppress(NotFound):
            for obj in await writer.client.list(kind, namespace=home, transform=trim_written):
                await writer.delete(obj)
