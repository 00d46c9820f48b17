"""Who can reach a tenant, and what someone can reach: from the RoleBindings, so as it is in force now."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator

from platformkit.client import Client, Forbidden
from platformkit.model import Manifest
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from platformkit.model.results import Result
from rbac import Subject
from tenancy.api import names
from tenancy.planning.expiry import spell_time, time_of
from tenancy.planning.membership import is_named
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.status import state_of
from tenancy.reconcile import rights
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant
from tenancy.reconcile.summary import observe_tenant


class MemberView(Result):
    tenant: str
    """Or * for a ClusterRoleBinding."""
    subject: str
    """A user, group:NAME or serviceaccount:NAMESPACE/NAME."""
    role: str
    """owner, developer or viewer; or another role, as `Role/NAME` or `ClusterRole/NAME`."""
    namespaces: list[str]
    """Empty for a Membership that is not in force."""
    source: str
    """`Tenant`, or the `Kind/NAME` of the Membership, Subnamespace or binding."""
    expires: str | None = None
    message: str = ""


async def list_members(
    client: Client, tenant: str | None = None, *, subject: str | None = None, groups: Collection[str] = ()
) -> list[MemberView]:
    """For any member of `tenant`, or with none for an admin. `groups` are those that `subject` is in."""
    admin = await rights.see_all_tenants(client, required_for=None if tenant else "members")
    wanted = {*Subject.parse(subject).named_by, *(Subject("Group", name) for name in groups)} if subject else None
    if tenant:
        names.check_name(tenant)
        observed = {tenant: await observe_tenant(client, tenant)}
        if not observed[tenant].namespaces:
            raise no_such_tenant(tenant)
    else:
        observed = await observe(client)
    holders = {name: one for one in observed.values() for name in one.namespaces}
    reached: dict[tuple[str, str, str, str, str | None], list[str]] = defaultdict(list)
    for scope in list(holders) if tenant else [None]:
        with contextlib.suppress(Forbidden) if not admin else contextlib.nullcontext():  # closed to this member
            for binding in await client.list(ROLE_BINDINGS, namespace=scope, transform=_trimmed):
                if holder := holders.get(binding["namespace"]):
                    for one in (one for one in binding["subjects"] if wanted is None or one in wanted):
                        source, end = _source(holder, binding, one)
                        reached[holder.tenant, str(one), binding["role"], source, end].append(binding["namespace"])
    views = [
        MemberView(tenant=name, subject=who, role=role, namespaces=sorted(places), source=source, expires=end)
        for (name, who, role, source, end), places in reached.items()
    ]
    views += [view for one in observed.values() for view in _not_in_force(one, wanted)]
    if subject and admin:
        for binding in await client.list(CLUSTER_ROLE_BINDINGS, transform=_trimmed):
            named = (one for one in binding["subjects"] if one in (wanted or ()) and not one.is_everyone)
            views += [
                MemberView(
                    tenant="*",
                    subject=str(one),
                    role=binding["role"],
                    namespaces=["*"],
                    source=f"ClusterRoleBinding/{binding['name']}",
                )
                for one in named
            ]
    return sorted(views, key=lambda view: (view.tenant, view.subject, view.source, view.role))


def _trimmed(binding: Manifest) -> Manifest | None:
    metadata = binding["metadata"]
    role = f"{binding['roleRef']['kind']}/{binding['roleRef']['name']}".removeprefix(
        f"ClusterRole/{names.OBJECT_NAME}:"
    )
    subjects = [Subject.from_manifest(one, metadata.get("namespace")) for one in binding.get("subjects", ())]
    found = {"name": metadata["name"], "namespace": metadata.get("namespace"), "role": role, "subjects": subjects}
    return None if role == names.SUMMARY_ROLE else found


def _source(observed: ObservedTenant, binding: Manifest, subject: Subject) -> tuple[str, str | None]:
    if not names.is_binding_name(binding["name"]):
        return f"RoleBinding/{binding['name']}", None
    if binding["name"] == names.binding_name(binding["role"]):
        return "Tenant", None
    given = observed.given_roles(binding["namespace"]).values()
    if (request := observed.subnamespace_of(binding["namespace"])) and any(
        is_named(subject, text) for texts in given for text in texts
    ):
        return f"Subnamespace/{request['metadata']['name']}", None
    fitting = [
        obj
        for obj in observed.memberships or ()
        if is_named(subject, obj["spec"]["subject"])
        and binding["namespace"] in obj["spec"].get("namespaces", [binding["namespace"]])
    ]
    best = max(
        fitting,
        key=lambda obj: (state_of(obj)[0] == "Ready", obj["spec"]["role"] == binding["role"], _end(obj) or "~"),
        default=None,
    )
    return (f"Membership/{best['metadata']['name']}", _end(best)) if best else (f"RoleBinding/{binding['name']}", None)


def _not_in_force(observed: ObservedTenant, wanted: set[Subject] | None) -> Iterator[MemberView]:
    for obj in observed.memberships or ():
        spec = obj["spec"]
        state, message = state_of(obj)
        if state != "Ready" and (wanted is None or any(is_named(one, spec["subject"]) for one in wanted)):
            source = f"Membership/{obj['metadata']['name']}"
            yield MemberView(
                tenant=observed.tenant,
                subject=spec["subject"],
                role=spec["role"],
                namespaces=[],
                source=source,
                expires=_end(obj),
                message=f"{state}: {message}",
            )


def _end(membership: Manifest) -> str | None:
    end = time_of(membership["spec"])
    return spell_time(end) if end else None
