"""Taking access away from those who left a spec. It waits for nothing, not even for a spec that can be met."""

import contextlib

from platformkit.client import Forbidden
from platformkit.client.polling import attempts
from platformkit.errors import InputError
from platformkit.model import Manifest, ObjectMeta
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.model.metadata import key_of, label
from rbac.roles import ROLES
from rbac.subjects import Subject
from tenancy.api import names
from tenancy.api.tenant import Tenant, TenantSpec
from tenancy.planning.manifests import render_bindings
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile.observe import observe
from tenancy.reconcile.revoke import unbind
from tenancy.reconcile.writer import Stale, Writer


async def narrow(writer: Writer, tenant: Tenant, observed: ObservedTenant) -> None:
    for name, namespace in observed.namespaces.items():
        if tenant.spec.suspended and not label(namespace, names.STATE_LABEL):
            observed.add(await writer.amend(namespace, {"metadata": {"labels": {names.STATE_LABEL: "suspended"}}}))
        ours = observed.within(name, ROLE_BINDINGS)
        wanted = {key_of(binding): binding for binding in render_bindings(tenant, name)}
        # Before, as ours are the only record of who left; and after, as until then they could bind themselves anew.
        await _close_own_doors(writer, name, leavers := _leavers(tenant, ours))
        for live in ours:
            binding, subjects = wanted.get(key_of(live)), live.get("subjects", [])
            if binding is None or binding["roleRef"] != live["roleRef"]:
                await writer.remove(live)
                del observed.objects[key_of(live)]
            elif (kept := [subject for subject in subjects if subject in binding["subjects"]]) != subjects:
                observed.add(await writer.amend(live, {"subjects": kept}))
        await _close_own_doors(writer, name, leavers)


def _leavers(tenant: Tenant, bindings: list[Manifest]) -> set[Subject]:
    """Those bound to a role that the spec no longer gives them. The tenant's own workloads keep their bindings."""
    members, staying, leavers = tenant.members(), set[Subject](), set()
    bound = {binding["metadata"]["name"]: binding.get("subjects", []) for binding in bindings}
    for role in ROLES:
        staying |= {member.canonical for member in members[role]}
        leavers |= {Subject.from_manifest(subject) for subject in bound.get(names.binding_name(role), [])} - staying
    return {leaver for leaver in leavers if names.tenant_of(leaver.account_namespace or "") != tenant.name}


async def _close_own_doors(writer: Writer, namespace: str, leavers: set[Subject]) -> None:
    """An owner can bind themselves, and would outlast their removal."""
    for binding in await writer.client.list(ROLE_BINDINGS, namespace=namespace) if leavers else ():
        subjects = binding.get("subjects", [])
        kept = [subject for subject in subjects if Subject.from_manifest(subject, namespace) not in leavers]
        if kept == subjects or label(binding, names.MANAGED_LABEL):
            continue
        writer.warnings.append(f"RoleBinding {namespace}/{key_of(binding)[2]} also bound a member who lost their role")
        with contextlib.suppress(Forbidden):  # editing a binding takes the rights that it grants; deleting does not
            if kept:
                await writer.amend(binding, {"subjects": kept})
                continue
        await unbind(writer, binding)


async def narrow_to_stored(writer: Writer, name: str, timeout: float) -> None:
    """For when nothing else can be done: only the stored Tenant's members and suspension are read."""
    async for _ in attempts(timeout, f'tenant "{name}" to stop changing'):
        with contextlib.suppress(Stale):
            observed = (await observe(writer.client, [name]))[name]
            if stored := await writer.client.find(Tenant.resource_kind, name):
                given: Manifest = {f"{r}s": [*filter(_is_member, stored["spec"].get(f"{r}s", []))] for r in ROLES}
                spec = TenantSpec.model_construct(suspended=stored["spec"].get("suspended"), **given)
                await narrow(writer, Tenant.model_construct(metadata=ObjectMeta(name=name), spec=spec), observed)
            return


def _is_member(text: str) -> bool:
    try:
        return bool(Subject.parse(text))
    except InputError:
        return False
