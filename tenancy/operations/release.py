"""Give adopted namespaces back as they were.

Each is marked first. From then on no pass writes there, so the Tenant can change or go without its team losing a
binding. The mark goes last, so a run that is stopped can be repeated.
"""

from collections.abc import Collection

from platformkit.client import Client
from platformkit.client.retries import each, retry_on_conflict
from platformkit.errors import InputError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import NAMESPACES, ROLE_BINDINGS
from platformkit.model.metadata import key_of, label, terminating
from rbac import Subject
from tenancy.api import names
from tenancy.api.tenant import Tenant
from tenancy.operations.provisioning import refresh
from tenancy.operations.tenant_deletion import delete_written
from tenancy.planning.membership import AccessRecord
from tenancy.planning.namespace_object import as_it_was
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS, TENANT_WRITTEN_KINDS, ObservedTenant
from tenancy.planning.ownership import is_being_released, origin_of
from tenancy.planning.steps import in_deletion_order
from tenancy.reconcile.convergence import TIMEOUT, revoke_access
from tenancy.reconcile.kept_bindings import give_back, grants_our_role
from tenancy.reconcile.observe import observe
from tenancy.reconcile.role_bindings import delete_binding, reference
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.writer import Writer, changed_meanwhile


async def release(
    client: Client, name: str, *, namespaces: Collection[str] = (), dry_run: bool = False, timeout: float = TIMEOUT
) -> ChangeSet:
    """Take all of ours out of these adopted `namespaces`, and leave their teams' own objects.

    With none named, do that for all, delete the Tenant, and keep the namespaces that we made, read-only.
    """
    names.check_name(name)
    writer = Writer(client, dry_run=dry_run)
    observed = (await observe(client, [name], access_only=True))[name]
    stored = await client.find(Tenant.resource_kind, name)
    if not (stored or observed.namespaces):
        raise no_such_tenant(name)
    leaving = _choose(observed, stored, namespaces)
    writer.warnings += _consequences(observed, stored, leaving, is_whole=not namespaces)
    if namespaces:
        writer.warnings += await _bindings_that_lead_out(client, observed, leaving)
    for namespace in leaving if not dry_run else ():
        await client.patch(NAMESPACES, namespace, {"metadata": {"labels": {names.RELEASING_LABEL: namespace}}})
    if stored and namespaces:
        await writer.edit_spec(stored, lambda spec: _without_entries(spec, leaving))
    elif stored:
        await writer.delete(stored)
    if not (namespaces or dry_run):
        await revoke_access(writer, name, timeout)
    if not namespaces and name in observed.namespaces:
        await delete_written(writer, name, TENANT_WRITTEN_KINDS if name in leaving else TENANT_WRITTEN_KINDS[1:])
    await each(lambda namespace: _give_back(writer, namespace, timeout), leaving, width=4)
    changes = writer.result
    if stored and namespaces and not dry_run:
        rest = await refresh(client, [name], timeout=timeout)  # the slices return to the home namespace
        changes.changes += rest.changes.changed
        changes.warnings += [f"the rest of the tenant was not brought up to date: {one.error}" for one in rest.failed]
    return changes


def _choose(observed: ObservedTenant, stored: Manifest | None, named: Collection[str]) -> list[str]:
    tenant = observed.tenant
    adopted = [
        name
        for name, namespace in observed.namespaces.items()
        if origin_of(tenant, namespace) != "created" and not terminating(namespace)
    ]
    for name in named:
        if name not in adopted:
            raise InputError(
                f'tenant "{tenant}" has adopted no namespace "{name}"; it has: {", ".join(adopted) or "none"}'
            )
        if name == tenant and stored:
            raise InputError(f'"{name}" is the home namespace, which holds the budget; release the whole tenant')
    return list(dict.fromkeys(named)) or adopted


def _consequences(
    observed: ObservedTenant, stored: Manifest | None, leaving: list[str], *, is_whole: bool
) -> list[str]:
    notes = []
    if leaving:
        notes.append(
            f"a file that still lists {', '.join(leaving)} with adopt: true would adopt again; "
            "change it first if GitOps applies it"
        )
    if stored and stored["spec"].get("suspended") and leaving:
        notes.append("the tenant is suspended, and its team's own bindings work again once released")
    if kept := [name for name in observed.namespaces if name not in leaving and is_whole]:
        notes.append(
            f"{', '.join(kept)} was made by platformkit, and is kept with its contents and limits, read-only, with no "
            f"access for members or guests; `platformkit tenant delete {observed.tenant}` destroys it"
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


async def _give_back(writer: Writer, name: str, timeout: float) -> None:
    client = writer.client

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
    await give_back(writer, ours, () if is_abandoned else AccessRecord.of(live).removed)
    bindings = await client.list(ROLE_BINDINGS, namespace=namespace, transform=_if_ours)
    for binding in bindings:
        await delete_binding(writer, binding)
    for obj in in_deletion_order(ours):
        await writer.delete(obj)
    return bool(bindings or ours)


def _if_ours(binding: Manifest) -> Manifest | None:
    return reference(binding) if grants_our_role(binding) or label(binding, names.MANAGED_LABEL) else None
