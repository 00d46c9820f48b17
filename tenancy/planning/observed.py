"""What tenants hold in the cluster now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from platformkit.model import ConfigMap, Kind, Manifest, Secret, parse_quantity
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import ObjectKey, annotation, key_of, label, terminating
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, Amounts, larger, nonzero, smaller, total
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.ledger import Entry, Seen, at_rest, load_ledger
from tenancy.planning.manifests import render_namespace, render_quotas

MANAGED_KINDS = (QUOTAS, LIMIT_RANGES, NETWORK_POLICIES, ROLE_BINDINGS)
COPIED_KINDS = (Secret.resource_kind, ConfigMap.resource_kind)


@dataclass
class ObservedTenant:
    """One tenant's namespaces, the objects that we keep in them, and its Subnamespaces."""

    tenant: str
    namespaces: dict[str, Manifest] = field(default_factory=dict)
    objects: dict[ObjectKey, Manifest] = field(default_factory=dict)
    subnamespaces: list[Manifest] = field(default_factory=list)

    def add(self, obj: Manifest) -> None:
        if obj["kind"] == NAMESPACES.kind:
            self.namespaces[obj["metadata"]["name"]] = obj
        else:
            self.objects[key_of(obj)] = obj

    def live(self, wanted: Manifest) -> Manifest | None:
        """The live object of the same kind and name."""
        if wanted["kind"] == NAMESPACES.kind:
            return self.namespaces.get(wanted["metadata"]["name"])
        return self.objects.get(key_of(wanted))

    def within(self, namespace: str, kind: Kind | None = None) -> list[Manifest]:
        return [obj for key, obj in self.objects.items() if key[1] == namespace and (not kind or key[0] == kind.kind)]

    @property
    def ledger_text(self) -> str:
        quota = self.objects.get((QUOTAS.kind, self.tenant, names.OBJECT_NAME))
        return (quota and annotation(quota, names.LEDGER_ANNOTATION)) or ""

    @property
    def ledger(self) -> dict[str, Entry]:
        lines = load_ledger(self.ledger_text).items()
        return {name: entry for name, entry in lines if names.tenant_of(name) == self.tenant}

    def amounts(self, namespace: str, section: str, part: str) -> Amounts:
        """A namespace's `spec.hard`, `status.hard` or `status.used`, in the budget's terms."""
        found: Amounts = {}
        for quota in self.within(namespace, QUOTAS):
            name, values = quota["metadata"]["name"], quota.get(section, {}).get(part, {})
            if name == names.OBJECT_NAME:
                found |= {key: parse_quantity(values[term]) for key, term in QUOTA_KEYS.items() if term in values}
            elif name.startswith(names.gpu_class("")) and values:
                found[GPUS + name.removeprefix(names.gpu_class(""))] = max(map(parse_quantity, values.values()))
        return nonzero(found)

    def used(self) -> Amounts:
        """Over all namespaces."""
        summed = total(self.amounts(namespace, "status", "used") for namespace in self.namespaces)
        return summed | {"namespaces": Fraction(len(self.namespaces))}

    def seen(self, tenant: Tenant, platform: Platform) -> dict[str, Seen]:
        ledger, views = self.ledger, {}
        for name, namespace in self.namespaces.items():
            hard = larger(self.amounts(name, "spec", "hard"), self.amounts(name, "status", "hard"))
            settled = all(
                (live := self.live(quota)) is not None
                and enforced(live)
                and _hard(live, "spec") == _hard(quota, "spec")
                for quota in render_quotas(tenant, platform, name, ledger[name].grant if name in ledger else hard)
            )
            views[name] = Seen(hard, self.amounts(name, "status", "used"), settled, terminating(namespace))
        return views

    def expected(self, tenant: Tenant, platform: Platform) -> list[Manifest]:
        """The fence that should stand now: each namespace with its granted slice, as far as the budget covers it."""
        ledger, objects = self.ledger, []
        rest = at_rest(platform.budget_of(tenant), tenant.name, ledger, self.seen(tenant, platform), {}).ledger
        for name in dict.fromkeys([tenant.name, *self.namespaces]):
            if name in rest and not (name in self.namespaces and terminating(self.namespaces[name])):
                share = smaller(rest[name].grant, ledger.get(name, rest[name]).grant)
                objects += render_namespace(tenant, platform, name, share)
        for obj in objects:
            if key_of(obj) == (QUOTAS.kind, tenant.name, names.OBJECT_NAME) and self.ledger_text:
                obj["metadata"]["annotations"] = {names.LEDGER_ANNOTATION: self.ledger_text}
        return objects


def _hard(quota: Manifest, section: str) -> dict[str, Fraction]:
    return {key: parse_quantity(value) for key, value in quota.get(section, {}).get("hard", {}).items()}


def uncounted(quota: Manifest) -> list[str] | None:
    """None until the quota controller has taken the limits up; then the keys whose use it has not counted."""
    hard, status = quota["spec"].get("hard", {}), quota.get("status", {})
    if hard != status.get("hard", {}) and _hard(quota, "spec") != _hard(quota, "status"):
        return None
    return [key for key in hard if key not in status.get("used", {})]


def enforced(quota: Manifest) -> bool:
    """Admission reads a quota's status, never its spec."""
    return uncounted(quota) == []


def gather(
    tenants: Sequence[str] | None, namespaces: Iterable[Manifest], objects: Iterable[Manifest]
) -> dict[str, ObservedTenant]:
    """Sort objects by tenant. A label alone claims nothing: the namespace's name must be the tenant's too."""
    observed = {name: ObservedTenant(name) for name in tenants or ()}
    objects = list(objects)
    fenced = {
        (obj["metadata"]["namespace"], label(obj, names.TENANT_LABEL)) for obj in objects if obj["kind"] == QUOTAS.kind
    }
    for namespace in namespaces:
        name = namespace["metadata"]["name"]
        tenant, claimed = names.tenant_of(name), label(namespace, names.TENANT_LABEL)
        ours = claimed == tenant or (claimed is None and (name, tenant) in fenced)
        if ours and not names.is_system(name) and (tenants is None or tenant in observed):
            observed.setdefault(tenant, ObservedTenant(tenant)).add(namespace)
    for obj in objects:
        name = obj["metadata"]["namespace"]
        if (held := observed.get(names.tenant_of(name))) and name in held.namespaces:
            if obj["kind"] != Subnamespace.resource_kind.kind:
                held.add(obj)
            elif name == held.tenant:
                held.subnamespaces.append(obj)
    return observed
