"""How Kubernetes holds objects to ResourceQuotas and LimitRanges, ours or anyone's. Pure.

The API server can be asked about one pod under today's limits, but not about many, nor about limits that are to come.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from platformkit.client.refusals import Refusal
from platformkit.model import Manifest, format_quantity, parse_quantity
from platformkit.model.kinds import CLAIMS, PODS, RESOURCE_CLAIMS, SERVICES
from platformkit.model.metadata import annotation, label, matches
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, ZERO, Amounts, larger, times
from tenancy.api.gpus import counted_by, quota_key
from tenancy.planning import cost, resource_claims, workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.settings import compute_limits
from tenancy.planning.team_quotas import BUDGET_KEYS, ON_LIMITS

_SHORT_COUNTS = ("configmaps", "persistentvolumeclaims", "replicationcontrollers", "secrets", "services")
_OF_A_CLASS = ".storageclass.storage.k8s.io/"
_COUNTED = "countedBy"
_QOS = ("cpu", "memory")


class Charge(NamedTuple):
    """What some objects that are alike take, by a quota's keys."""

    obj: Manifest
    use: Amounts

    def times(self, count: int) -> "Charge":
        return Charge(self.obj, times(self.use, count))


def count_of(resource: str) -> Charge:
    """A quota has a second, shorter key for some core kinds."""
    terms = [f"count/{resource}", *([resource] if resource in _SHORT_COUNTS else [])]
    return Charge({"kind": ""}, dict.fromkeys(terms, Fraction(1)))


def as_counted(obj: Manifest, refusal: Refusal) -> Manifest:
    """With what a full quota said of it. The server then shows no object, so its defaults are known only by this."""
    use = {one.key: parse_quantity(one.requested) for one in refusal.exceeded}
    return obj | {_COUNTED: {refusal.by: use}} if use else obj


def charge_of(obj: Manifest) -> Charge:
    """Of a pod with its defaults filled in, a claim or a Service."""
    return Charge(obj, larger(_use(obj), *obj.get(_COUNTED, {}).values()))


def _use(obj: Manifest) -> Amounts:
    if obj["kind"] == SERVICES.kind:
        ports = {QUOTA_KEYS[key]: amount for key, amount in cost.service_use(obj).items()}
        return ports | count_of(SERVICES.plural).use
    if obj["kind"] == RESOURCE_CLAIMS.kind:
        return resource_claims.devices_in(obj) | count_of(str(RESOURCE_CLAIMS)).use
    if obj["kind"] == CLAIMS.kind:
        use = {"requests.storage": cost.claim_use(obj)["storage"], CLAIMS.plural: Fraction(1)}
        if name := annotation(obj, "volume.beta.kubernetes.io/storage-class") or obj["spec"].get("storageClassName"):
            use |= {f"{name}{_OF_A_CLASS}{term}": amount for term, amount in use.items()}
        return use | count_of(CLAIMS.plural).use
    use = dict(count_of(PODS.plural).use)
    if not ("status" in obj and cost.has_finished(obj)):
        use |= {PODS.plural: Fraction(1)} | obj.get(resource_claims.CLAIMED, {})
        for name, amount in workloads.requests_of(obj).items():
            use[f"requests.{name}"] = amount
            use |= {} if "/" in name else {name: amount}  # a device has no short key
        limits = workloads.limits_of(obj)
        use |= {term: limits.get(term.removeprefix("limits."), ZERO) for term in ON_LIMITS}
    return use


@dataclass(frozen=True, eq=False)
class Limit:
    """One key of one quota."""

    quota: Manifest
    term: str
    key: str
    """A budget's word for the term, if it has one."""
    hard: Fraction
    used: Fraction

    @property
    def name(self) -> str:
        return str(self.quota["metadata"]["name"])

    @property
    def is_ours(self) -> bool:
        return bool(label(self.quota, names.MANAGED_LABEL))

    @property
    def free(self) -> Fraction:
        return max(self.hard - self.used, ZERO)

    def of(self, charges: Iterable[Charge]) -> Fraction:
        return sum((use[self.term] for obj, use in charges if self.term in use and in_scope(self.quota, obj)), ZERO)

    def spell(self, amount: Fraction) -> str:
        return format_quantity(amount, binary=self.term.endswith(("memory", "storage")) or "hugepages-" in self.term)

    def slice_for(self, amount: Fraction, proposal: Proposal) -> Amounts | None:
        """What a slice must have for our quota to allow `amount`. None for a count."""
        if key := ON_LIMITS.get(self.term):  # that quota is a multiple of the slice
            return {key: amount / compute_limits(proposal.tenant, proposal.platform).factors().get(key, 1)}
        return {self.key: amount} if self.key in QUOTA_KEYS or self.key.startswith(GPUS) else None


def limits_of(quotas: Iterable[Manifest], proposal: Proposal) -> Iterator[Limit]:
    """Our main quota caps the GPUs of all tiers together. It comes after the tiers' own, under the key of one."""
    budget = proposal.platform.budget_of(proposal.tenant)
    tiers = sorted(proposal.platform.spec.gpu.tiers, key=lambda tier: GPUS + tier.name in budget)
    tier_by_term = {quota_key(tier): tier.name for tier in tiers}
    for quota in sorted(quotas, key=lambda one: one["metadata"]["name"] == names.OBJECT_NAME):
        name = quota["metadata"]["name"]
        for term, hard in quota["spec"].get("hard", {}).items():
            key = BUDGET_KEYS.get(term, term)
            if term in tier_by_term and label(quota, names.MANAGED_LABEL):
                key = GPUS + tier_by_term[term] if name == names.OBJECT_NAME else counted_by(name)
                if "gpu" in proposal.allow.lift:
                    continue
            used = quota.get("status", {}).get("used", {}).get(term, 0)
            yield Limit(quota, term, key, parse_quantity(hard), parse_quantity(used))


def without_repeats(short: list[Limit]) -> list[Limit]:
    """A tier that is short explains why the cap on all tiers is."""
    by_tier = {limit.term for limit in short if limit.is_ours and limit.name != names.OBJECT_NAME}
    return [limit for limit in short if not (limit.name == names.OBJECT_NAME and limit.term in by_tier)]


def in_scope(quota: Manifest, obj: Manifest) -> bool:
    if quota["metadata"]["name"] in obj.get(_COUNTED, ()):
        return True
    spec = quota["spec"]
    tests = [{"scopeName": scope, "operator": "Exists"} for scope in spec.get("scopes") or ()]
    tests += spec.get("scopeSelector", {}).get("matchExpressions") or ()
    scopes = _scopes(obj) if tests else {}
    return all(
        obj["kind"] == (CLAIMS if test["scopeName"] == "VolumeAttributesClass" else PODS).kind
        and matches({"matchExpressions": [test | {"key": test["scopeName"]}]}, scopes)
        for test in tests
    )


def _scopes(obj: Manifest) -> dict[str, str]:
    """Those that it is in, as labels for a scope selector to match."""
    spec = obj.get("spec", {})
    scopes = {"VolumeAttributesClass": spec.get("volumeAttributesClassName")}
    if obj["kind"] == PODS.kind:
        scopes = {
            "Terminating" if spec.get("activeDeadlineSeconds") is not None else "NotTerminating": "true",
            "BestEffort" if is_best_effort(obj) else "NotBestEffort": "true",
            "PriorityClass": spec.get("priorityClassName"),
            "CrossNamespacePodAffinity": "true" if _looks_across_namespaces(spec) else None,
        }
    return {scope: value for scope, value in scopes.items() if value}


def is_best_effort(pod: Manifest) -> bool:
    own = pod | {"spec": pod["spec"] | {"overhead": None}}
    return not any(
        amounts.get(name) for amounts in (workloads.requests_of(own), workloads.limits_of(own)) for name in _QOS
    )


def _looks_across_namespaces(spec: Manifest) -> bool:
    terms: list[Manifest] = []
    for kind in ("podAffinity", "podAntiAffinity"):
        affinity = (spec.get("affinity") or {}).get(kind) or {}
        terms += affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or ()
        terms += (
            one["podAffinityTerm"] for one in affinity.get("preferredDuringSchedulingIgnoredDuringExecution") or ()
        )
    return any(term.get("namespaces") or "namespaceSelector" in term for term in terms)


def why_refused_by(limit: Manifest, pod: Manifest) -> str | None:
    """Why a quota or a LimitRange refuses a pod, however much room there is."""
    return next(_unstated(limit, pod) if "limits" not in limit["spec"] else _out_of_range(limit, pod), None)


def _unstated(quota: Manifest, pod: Manifest) -> Iterator[str]:
    if pod["spec"].get("resources") or not in_scope(quota, pod):
        return
    for term in quota["spec"].get("hard", {}):
        part, _, name = term.rpartition(".")
        for container in workloads.containers_of(pod) if name in _QOS else ():
            if name not in container["resources"].get(part or "requests", {name}):
                yield f"container {container['name']} must state {term}"


def _out_of_range(limit_range: Manifest, pod: Manifest) -> Iterator[str]:
    alone = {f"container {one['name']}": {"spec": {"containers": [one]}} for one in workloads.containers_of(pod)}
    for limit in limit_range["spec"]["limits"] or ():
        for what, part in {"Container": alone, "Pod": {"the pod": pod}}.get(limit["type"], {}).items():
            requests, limits = workloads.requests_of(part), workloads.limits_of(part)
            for name, text in limit.get("min", {}).items():
                if min(requests.get(name, ZERO), limits.get(name, requests.get(name, ZERO))) < parse_quantity(text):
                    yield f"{what} has less than {text} of {name}"
            for name, text in limit.get("max", {}).items():
                if name not in limits or max(limits[name], requests.get(name, ZERO)) > parse_quantity(text):
                    yield f"{what} is not limited to {text} of {name}"
            for name, text in limit.get("maxLimitRequestRatio", {}).items():
                if not 0 < limits.get(name, ZERO) <= requests.get(name, ZERO) * parse_quantity(text):
                    yield f"the {name} limit of {what} is not within {text} times its request"
