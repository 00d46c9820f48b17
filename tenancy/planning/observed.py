"""What one tenant has in the cluster, as it was read."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import orjson

from platformkit.model import Kind, Manifest, parse_quantity
from platformkit.model.kinds import (
    CONFIG_MAPS,
    LIMIT_RANGES,
    NAMESPACES,
    NETWORK_POLICIES,
    QUOTAS,
    ROLE_BINDINGS,
    ROLES,
    SECRETS,
)
from platformkit.model.metadata import ObjectKey, annotation, key_of, label, terminating
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, SPARE_GPUS, Amounts, larger, nonzero, total
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.gpus import claimed_tier, counted_by
from tenancy.api.membership import Membership
from tenancy.api.subnamespace import Subnamespace
from tenancy.planning import ownership
from tenancy.planning.expiry import time_of
from tenancy.planning.ledger import Entry, load_ledger
from tenancy.planning.membership import AccessRecord, GivenRoles, Members, given_roles
from tenancy.planning.quotas import UNLIMITED
from tenancy.planning.settings import MINIMAL, REQUEST_LEVELS, STANDARD

MANAGED_KINDS = (QUOTAS, LIMIT_RANGES, NETWORK_POLICIES, ROLES, ROLE_BINDINGS)
COPIED_KINDS = (SECRETS, CONFIG_MAPS)
TENANT_WRITTEN_KINDS = (Subnamespace.resource_kind, Membership.resource_kind, BudgetRequest.resource_kind)

_ORDINARY_BYTES = 8192
_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp")


@dataclass
class ObservedTenant:
    """One tenant's namespaces, the objects that we keep in them, and its Subnamespaces."""

    tenant: str
    namespaces: dict[str, Manifest] = field(default_factory=dict)
    subnamespaces: list[Manifest] = field(default_factory=list)
    memberships: list[Manifest] | None = None
    """None if what the tenant writes was not read."""
    budget_requests: list[Manifest] = field(default_factory=list)
    team_objects: dict[str, list[Manifest]] = field(default_factory=dict)
    """In each adopted namespace, the team's own NetworkPolicies and LimitRanges."""
    publishing: dict[str, list[Manifest]] = field(default_factory=dict)
    """By namespace, its Services, Ingresses and routes, trimmed. Only read where a policy could follow from them."""
    team_quotas: dict[str, list[Manifest]] = field(default_factory=dict)
    """For a view: by namespace, the ResourceQuotas that are not ours."""
    measured: dict[str, Amounts] = field(default_factory=dict)
    """For a view: the use of namespaces in audit mode, where no quota counts it."""
    other_namespaces: dict[str, Manifest | None] = field(default_factory=dict)
    """What was found under each name that the tenant asks for and does not have."""
    copies: dict[str, Manifest] = field(default_factory=dict)
    """Namespaces that a tool copied from the tenant's, with their bindings. All that we do there is end access."""
    other_tenants: dict[str, Manifest | None] = field(default_factory=dict)
    """The Tenants for which `other_namespaces` are labelled. None for one that is gone."""
    earlier_entries: dict[str, list[str]] = field(default_factory=dict)
    """By namespace, as far as that was read: the other tenants that asked for it while this one was there."""
    left_behind: dict[str, list[Manifest]] = field(default_factory=dict)
    """For each namespace that is coming from another tenant, the objects that still tie it to that one."""
    off_boarded: frozenset[str] = frozenset()
    """By `member_name`."""
    tenant_bindings: dict[str, list[Manifest]] = field(default_factory=dict)
    """For each namespace that was searched, the tenant's own RoleBindings that a removal must change."""
    _objects: dict[str, dict[ObjectKey, Manifest]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def objects(self) -> dict[ObjectKey, Manifest]:
        return {key: obj for objects in self._objects.values() for key, obj in objects.items()}

    def add(self, obj: Manifest) -> None:
        if obj["kind"] == NAMESPACES.kind:
            self.namespaces[obj["metadata"]["name"]] = obj
        else:
            self._objects[obj["metadata"]["namespace"]][key_of(obj)] = obj

    def add_written(self, obj: Manifest) -> None:
        """A Subnamespace, Membership or BudgetRequest of the home namespace."""
        if obj["kind"] == Membership.resource_kind.kind:
            self.memberships = [*(self.memberships or ()), obj]
        else:
            (self.subnamespaces if obj["kind"] == Subnamespace.resource_kind.kind else self.budget_requests).append(obj)

    def live(self, wanted: Manifest) -> Manifest | None:
        """The live object of the same kind and name."""
        if wanted["kind"] == NAMESPACES.kind:
            return self.namespaces.get(wanted["metadata"]["name"])
        return self._objects[wanted["metadata"]["namespace"]].get(key_of(wanted))

    def within(self, namespace: str, kind: Kind | None = None) -> list[Manifest]:
        return [obj for obj in self._objects[namespace].values() if not kind or obj["kind"] == kind.kind]

    def find(self, namespace: str) -> Manifest | None:
        """One of the tenant's namespaces, or a copy of one."""
        return self.namespaces.get(namespace) or self.copies.get(namespace)

    def is_terminating(self, namespace: str) -> bool:
        return namespace in self.namespaces and terminating(self.namespaces[namespace])

    def exists(self, namespace: str) -> bool:
        """Whether there is a namespace of this name, the tenant's or not."""
        return bool(self.namespaces.get(namespace) or self.other_namespaces.get(namespace))

    def request_level(self, namespace: str) -> str:
        """Which default requests its containers get. A namespace from an earlier release keeps those that it has."""
        if namespace not in self.namespaces:
            return STANDARD
        if (recorded := annotation(self.namespaces[namespace], names.REQUESTS_ANNOTATION)) in REQUEST_LEVELS:
            return recorded
        limits = (limit for live in self.within(namespace, LIMIT_RANGES) for limit in live["spec"]["limits"] or ())
        cores = [limit.get("defaultRequest", {}).get("cpu") for limit in limits]
        return next((level for level, requests in REQUEST_LEVELS.items() if requests["cpu"] in cores), MINIMAL)

    def access_record(self, namespace: str) -> AccessRecord:
        """A namespace that a tool made has none. Whoever was removed from the tenant must then be looked for in it."""
        live = self.find(namespace)
        record = AccessRecord.of(live, self.within(namespace, ROLE_BINDINGS))
        if not (live and ownership.has_lost_its_marks(live)) or annotation(live, names.MEMBERS_ANNOTATION) is not None:
            return record
        removed = AccessRecord.of(self.namespaces.get(self.tenant)).removed
        started = time_of(live["metadata"], "creationTimestamp") if self.off_boarded else None
        return replace(record, granted={**removed, **record.granted}, removal_started=started)

    def subnamespace_of(self, namespace: str) -> Manifest | None:
        return next((obj for obj in self.subnamespaces if ownership.namespace_for(obj) == namespace), None)

    def given_roles(self, namespace: str) -> GivenRoles:
        return given_roles(self.subnamespace_of(namespace), self.namespaces.get(namespace))

    def members(self, tenant: Manifest | None, namespace: str) -> Members:
        """Those to whom the Tenant gives a role there."""
        if namespace in self.copies:
            members = Members.of(tenant).at_most(AccessRecord.of(self.copies[namespace]).granted)
        else:
            members = Members.within(tenant, namespace, self.namespaces.get(namespace), self.given_roles(namespace))
        return members.without(self.off_boarded)

    def adopted_namespaces(self) -> list[str]:
        """Those that the tenant has taken over, and those of other names that it may be about to."""
        held = [name for name, obj in self.namespaces.items() if ownership.origin_of(self.tenant, obj) == "adopted"]
        return held + [name for name, other in self.other_namespaces.items() if other and ownership.can_list(name)]

    def holders(self) -> set[str]:
        """The other tenants that have a namespace for which this one asks."""
        found = (ownership.tenant_of(other) for other in self.other_namespaces.values() if other)
        return {name for name in found if name and name != self.tenant}

    def missing_namespaces(self, tenant: Manifest | None = None) -> list[str]:
        """Those that the tenant asks for, or was granted, and does not have."""
        listed = [entry["name"] for entry in tenant["spec"].get("namespaces", ())] if tenant else []
        wanted = [self.tenant, *listed, *map(ownership.namespace_for, self.subnamespaces), *self.ledger]
        return [name for name in dict.fromkeys(wanted) if name not in self.namespaces and len(name) <= names.MAX_NAME]

    @property
    def ledger_text(self) -> str:
        quota = self._objects[self.tenant].get((QUOTAS.kind, self.tenant, names.OBJECT_NAME))
        return (quota and annotation(quota, names.LEDGER_ANNOTATION)) or ""

    @property
    def ledger(self) -> dict[str, Entry]:
        lines = load_ledger(self.ledger_text).items()
        return {
            name: entry for name, entry in lines if ownership.can_have(self.tenant, name) or ownership.can_list(name)
        }

    def amounts(self, namespace: str, section: str, part: str) -> Amounts:
        """A namespace's `spec.hard`, `status.hard` or `status.used`, in the budget's terms."""
        found: Amounts = {}
        for quota in self.within(namespace, QUOTAS):
            name = quota["metadata"]["name"]
            values = quota.get(section, {}).get(part, {})
            if name == names.OBJECT_NAME:
                found |= {key: parse_quantity(values[term]) for key, term in QUOTA_KEYS.items() if term in values}
            elif name.startswith(names.gpu_class("")) and values:
                count = max(map(parse_quantity, values.values()))
                if count < UNLIMITED:
                    found[GPUS + name.removeprefix(names.gpu_class(""))] = count
        return nonzero(found)

    def slice_of(self, namespace: str) -> Amounts:
        """The part of the budget that a namespace holds."""
        is_shown = not ownership.is_audited(self.namespaces.get(namespace, {"metadata": {}}))
        if not (is_shown and self.within(namespace, QUOTAS)):
            return self.ledger.get(namespace, Entry({})).grant
        return self.amounts(namespace, "spec", "hard")

    def used_in(self, namespace: str) -> Amounts:
        """What a namespace uses. GPUs of no tier's class count in its only tier, or else under their resource name."""
        if namespace in self.measured:
            return self.measured[namespace]
        used = self.amounts(namespace, "status", "used")
        quotas = {quota["metadata"]["name"]: quota for quota in self.within(namespace, QUOTAS)}
        main = quotas.pop(names.OBJECT_NAME, {}).get("status", {}).get("used", {})
        for term in (term for term in main if term.startswith("requests.") and "/" in term):
            tiers = {name: quota for name, quota in quotas.items() if term in quota.get("status", {}).get("used", {})}
            rest = parse_quantity(main[term]) - sum(
                parse_quantity(one["status"]["used"][term]) for one in tiers.values()
            )
            budgeted = {name: one for name, one in tiers.items() if name.startswith(names.gpu_class(""))}
            limited = [name for name, one in budgeted.items() if hard_limits(one, "spec").get(term, 0) < UNLIMITED]
            key = limited[0].removeprefix(names.gpu_class("")) if len(limited) == 1 else term.removeprefix("requests.")
            used = total([used, nonzero({GPUS + key: rest})])
        return larger(used, claimed) if (claimed := self.claimed(namespace)) else used

    def claimed(self, namespace: str) -> Amounts:
        """The GPUs of its resource claims, by the main quota: a tier that has left the budget has none of its own."""
        main = self.objects.get((QUOTAS.kind, namespace, names.OBJECT_NAME), {}).get("status", {}).get("used", {})
        return {GPUS + tier: parse_quantity(count) for term, count in main.items() if (tier := claimed_tier(term))}

    def spare(self, section: str, part: str, namespace: str | None = None) -> Amounts:
        """The `spec.hard` or `status.used` of spare GPUs, in one namespace or in all."""
        return total(
            {key: parse_quantity(count)}
            for name in ([namespace] if namespace else self.namespaces)
            for quota in self.within(name, QUOTAS)
            if (key := counted_by(quota["metadata"]["name"])).startswith(SPARE_GPUS)
            for count in quota.get(section, {}).get(part, {}).values()
        )

    def used(self) -> Amounts:
        """Over all namespaces."""
        return total(map(self.used_in, self.namespaces)) | {"namespaces": Fraction(len(self.namespaces))}


def group_by_tenant(
    tenants: Sequence[str] | None, namespaces: Iterable[Manifest], objects: Sequence[Manifest]
) -> dict[str, ObservedTenant]:
    """What each of `tenants` has, or each tenant that has a namespace. `objects` are ours, or of our kinds."""
    observed = {name: ObservedTenant(name) for name in tenants or ()}
    written = [kind.kind for kind in TENANT_WRITTEN_KINDS]
    managed = {obj["metadata"]["namespace"]: obj for obj in objects if obj["kind"] not in written}
    owners = {}
    for namespace in namespaces:
        name = namespace["metadata"]["name"]
        tenant = ownership.tenant_of(namespace, managed.get(name))
        if tenant and (tenants is None or tenant in observed):
            owners[name] = observed.setdefault(tenant, ObservedTenant(tenant))
            owners[name].add(namespace)
        elif ownership.is_copy(namespace):
            source = label(namespace, names.TENANT_LABEL) or ""
            if tenants is None or source in observed:
                owners[name] = observed.setdefault(source, ObservedTenant(source))
                owners[name].copies[name] = namespace
    for obj in objects:
        if owner := owners.get(obj["metadata"]["namespace"]):
            if obj["kind"] not in written:
                owner.add(obj)
            elif obj["metadata"]["namespace"] == owner.tenant:
                owner.add_written(obj)
    return observed


def trim_written(obj: Manifest) -> Manifest:
    """Only what we read of an oversized object of our kinds. No schema bounds metadata, so each can be 1.5 MB."""
    with contextlib.suppress(orjson.JSONEncodeError):  # nested too deeply
        if len(orjson.dumps(obj)) <= _ORDINARY_BYTES:
            return obj
    metadata = {key: obj["metadata"][key] for key in _IDENTITY if key in obj["metadata"]}
    metadata["annotations"] = {names.DELETE_MARK: (annotation(obj, names.DELETE_MARK) or "")[:253]}
    spec = dict(obj.get("spec", {}))
    if gpus := spec.get("budget", {}).get("gpus"):
        spec["budget"] = spec["budget"] | {"gpus": {tier[: names.MAX_NAME + 1]: count for tier, count in gpus.items()}}
    return obj | {"metadata": metadata, "spec": spec}


def hard_limits(quota: Manifest, section: str) -> dict[str, Fraction]:
    return {key: parse_quantity(value) for key, value in quota.get(section, {}).get("hard", {}).items()}


def uncounted(quota: Manifest) -> list[str] | None:
    """None until the quota controller has taken the limits up; then the keys whose use it has not counted."""
    hard = quota["spec"].get("hard", {})
    status = quota.get("status", {})
    if hard != status.get("hard", {}) and hard_limits(quota, "spec") != hard_limits(quota, "status"):
        return None
    return [key for key in hard if key not in status.get("used", {})]


def enforced(quota: Manifest) -> bool:
    """Admission reads a quota's status, never its spec."""
    return uncounted(quota) == []


def request_level_of(quotas: Iterable[Manifest]) -> str:
    """A namespace's default requests, as its quota tells them to members, who cannot read the namespace."""
    levels = (annotation(quota, names.REQUESTS_ANNOTATION) for quota in quotas)
    return next((level for level in levels if level in REQUEST_LEVELS), STANDARD)
