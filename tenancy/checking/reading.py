"""What a check reads of a tenant's namespace, with no more than a member's rights."""

import contextlib
from dataclasses import dataclass

from pydantic import ValidationError

from platformkit.client import Client, Forbidden
from platformkit.client.retries import each
from platformkit.model import Manifest, parse_quantity
from platformkit.model.kinds import (
    CLAIMS,
    CLUSTER_ROLES,
    NETWORK_POLICIES,
    QUOTAS,
    READ_VERBS,
    WRITE_VERBS,
)
from platformkit.model.metadata import annotation
from rbac import Subject, roles
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, Amounts, Slice
from tenancy.api.gpus import quota_key
from tenancy.api.kinds import rules_for
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.checking.inventory import FOR_PODS, Inventory, read_inventories
from tenancy.checking.patch import Split
from tenancy.planning import resource_claims
from tenancy.planning.cost import Proposal
from tenancy.planning.ledger import load_ledger
from tenancy.planning.ownership import namespace_for
from tenancy.reconcile.rights import PASS_GUARDS

_OWNERS_TRIED = 3


@dataclass(frozen=True)
class Sender:
    """Who sends the objects as they are. Some guards exempt an admin, so an admin sends them as an owner."""

    client: Client
    rules: list[Manifest]
    """What they may do in the namespace."""
    is_member: bool = True
    """False for an admin who could act as no owner."""


async def find_sender(client: Client, tenant: Tenant, namespace: str, *, admin: bool) -> Sender:
    if not admin:
        return Sender(client, await _rules(client, namespace))
    entry = tenant.entry(namespace)
    owners = entry.owners if entry and entry.owners is not None else tenant.spec.owners
    for subject in map(Subject.parse, owners[:_OWNERS_TRIED]):
        owner = client.impersonate(subject.user, subject.groups)
        with contextlib.suppress(Forbidden):
            if not await PASS_GUARDS.held(owner):
                return Sender(owner, await _rules(owner, namespace))
    role = await client.get(CLUSTER_ROLES, cluster_role_name("owner"))
    return Sender(client, role.get("rules") or [], is_member=False)


def owner_rules(sender: Sender, proposal: Proposal) -> list[Manifest]:
    """A developer cannot read the owners' role, but holds all that other kinds add to it."""
    kinds = [*proposal.platform.offered_kinds, *proposal.allow.kinds]
    return [*roles.rules("owner"), *rules_for(kinds, [*READ_VERBS, *WRITE_VERBS]), *sender.rules]


async def _rules(client: Client, namespace: str) -> list[Manifest]:
    kind = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectRulesReview"}
    review: Manifest = {**kind, "spec": {"namespace": namespace}}
    return list((await client.create(review))["status"]["resourceRules"] or ())


async def read_contents(client: Client, namespace: str, platform: Platform) -> Inventory:
    kinds = (*FOR_PODS, CLAIMS, NETWORK_POLICIES, *(resource_claims.KINDS if platform.spec.gpu.driver_tiers else ()))
    return (await read_inventories(client, [namespace], kinds))[namespace]


async def read_split(client: Client, tenant: Tenant, platform: Platform, namespaces: list[str]) -> Split:
    """From the home namespace, or for a member of other namespaces only, from their own quotas."""
    try:
        quotas = await client.list(QUOTAS, namespace=tenant.name)
        subnamespaces = await client.list(Subnamespace.resource_kind, namespace=tenant.name)
    except Forbidden:
        own = await each(lambda namespace: client.list(QUOTAS, namespace=namespace), namespaces)
        return Split({name: _amounts(found, "hard", platform) for name, found in zip(namespaces, own, strict=True)})
    main = next((quota for quota in quotas if quota["metadata"]["name"] == names.OBJECT_NAME), None)
    ledger = load_ledger((main and annotation(main, names.LEDGER_ANNOTATION)) or "")
    asked: dict[str, Slice] = {}
    for raw in subnamespaces:
        if namespace_for(raw) in ledger:
            with contextlib.suppress(ValidationError):  # it keeps the slice that it has
                asked[namespace_for(raw)] = Subnamespace.from_manifest(raw).spec.budget
    return Split({name: entry.grant for name, entry in ledger.items()}, asked, _amounts(quotas, "used", platform))


def _amounts(quotas: list[Manifest], part: str, platform: Platform) -> Amounts:
    figures = {quota["metadata"]["name"]: quota.get("status", {}).get(part, {}) for quota in quotas}
    places = {key: (names.OBJECT_NAME, term) for key, term in QUOTA_KEYS.items()}
    for tier in platform.spec.gpu.tiers:
        places[GPUS + tier.name] = (names.gpu_class(tier.name), quota_key(tier))
    return {key: parse_quantity(figures.get(name, {}).get(field, 0)) for key, (name, field) in places.items()}
