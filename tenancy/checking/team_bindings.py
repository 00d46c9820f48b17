"""A team's own bindings: those that `verify` would call breaches, and the kinds that it uses only through them."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from platformkit.client import ApiError, Client
from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import DAEMON_SETS
from rbac import Access, Bindings, Subject
from rbac.access import allows
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.api.kinds import MOST_KINDS, TenantKind, is_built_in, safe_kind
from tenancy.api.tenant import Tenant
from tenancy.checking.findings import CheckFinding
from tenancy.planning.cost import Proposal
from tenancy.planning.membership import Members
from tenancy.reconcile.observe import FEW
from tenancy.verification.findings import Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.snapshot import read
from tenancy.verification.subjects import TenantSubjects

RISK = "an operator that acts on one of these kinds does so with its own rights"
_REPLACED = ("capsule.clastix.io", "hnc.x-k8s.io")
_ONLY_THEIRS = "members use some kinds only through the team's own bindings; grant them before you delete those"


async def team_bindings(
    client: Client, checked: Sequence[tuple[Tenant, Sequence[Proposal]]]
) -> dict[str, list[CheckFinding]]:
    """By tenant. They keep working, so each is a warning."""
    cluster = await read(client)
    tenants = {tenant.name: tenant for tenant, _ in checked}
    owners = {**cluster.subjects.tenant_by_namespace, **{one: t.name for t, found in checked for one in found[0].held}}
    everyone = {**cluster.tenants, **tenants}
    members = {name: Members.anywhere(tenant.to_manifest()).everyone() for name, tenant in everyone.items()}
    grants = Grants(replace(cluster, subjects=TenantSubjects(owners, members), pending_removals={}))
    found: dict[str, list[CheckFinding]] = {name: [] for name in tenants}
    # A namespace that changes tenants loses its bindings, and its service accounts lose theirs in the old tenant.
    moving = [name for name, tenant in cluster.subjects.tenant_by_namespace.items() if owners[name] != tenant]
    proposals = {one.namespace: one for _, places in checked for one in places if one.namespace not in moving}
    rules = {
        name: _team_rules(cluster.bindings, members[proposal.tenant.name], name) for name, proposal in proposals.items()
    }
    for name, kinds in (await kinds_in_use(client, rules, cluster.bindings)).items():
        given = set(map(str, proposals[name].allow.kinds))
        if missing := [kind for kind in kinds if str(kind) not in given]:
            blank = CheckFinding("kinds", f"Namespace/{name}", name, "", "warning", as_grant(missing), risk=RISK)
            found[owners[name]].append(blank.saying(_ONLY_THEIRS, some(list(map(str, missing)))))
    accounts = tuple(f"serviceaccount:{name}/" for name in moving)
    for verdict in grants.findings(tenants):
        ends = verdict.namespace in moving or verdict.message.startswith(accounts)
        if verdict.outcome is Outcome.BREACHED and not ends:
            kind, *_, name = (verdict.object or "").split("/")
            blank = CheckFinding("binding", f"{kind}/{name}", verdict.namespace or "the cluster", "", "warning")
            finding = replace(blank, admin_fix=verdict.fix).saying("`verify` would call it a breach", verdict.message)
            for tenant in {*verdict.tenants, verdict.reaches or ""} & found.keys():
                found[tenant].append(finding)
    return found


def _team_rules(bindings: Bindings, members: Sequence[Subject], namespace: str) -> list[Manifest]:
    held = {binding for member in members for binding in bindings.held_by(member.canonical, namespace)}
    return [rule for one in held if one.namespace and not names.is_binding_name(one.name) for rule in one.rules]


async def kinds_in_use(
    client: Client, rules: Mapping[str, Sequence[Manifest]], bindings: Bindings
) -> dict[str, list[TenantKind]]:
    """By namespace, of those that its `rules` let one write and our roles do not. An operator's objects don't count."""
    given = bindings.rules_of(cluster_role_name("owner"))
    found: dict[str, list[TenantKind]] = defaultdict(list)

    def place(obj: Manifest) -> Manifest:
        return {"namespace": obj["metadata"]["namespace"], "is_own": not obj["metadata"].get("ownerReferences")}

    async def look_for(kind: Kind) -> None:
        write = Access("create", kind.plural, kind.group)
        writable = [name for name, own in rules.items() if allows(own, write)]
        if allows(given, write) or not (entry := _entry(kind)):
            return
        scopes: Sequence[str | None] = writable if len(writable) <= FEW else [None]
        objects = []
        for scope in scopes:
            with contextlib.suppress(ApiError):  # its webhook or its API is down; it is then listed as lost
                objects += await client.list(kind, namespace=scope, transform=place)
        counts = Counter(one["namespace"] for one in objects)
        for name in {one["namespace"] for one in objects if one["is_own"]}.intersection(writable):
            found[name].append(entry.model_copy(update={"count": max(entry.count, 2 * counts[name])}))

    if any(rules.values()):
        await each(look_for, await client.kinds("create"), width=4)
    return {name: sorted(kinds, key=str)[:MOST_KINDS] for name, kinds in found.items()}


def as_grant(kinds: Sequence[TenantKind]) -> Manifest:
    return {"allow": {"kinds": [kind.to_manifest() for kind in kinds]}}


def _entry(kind: Kind) -> TenantKind | None:
    if not kind.namespaced or kind.group in _REPLACED or (is_built_in(kind.group) and kind != DAEMON_SETS):
        return None
    return safe_kind(kind.group, kind.plural)
