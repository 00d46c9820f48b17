"""One tenant's namespaces, as read: are their fences as rendered, within the budget, and closed? Pure."""

from collections.abc import Iterator
from dataclasses import replace

from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import key_of, label
from tenancy.api import names
from tenancy.api.budget import ZERO, excess, larger, spell, total
from tenancy.api.tenant import Tenant
from tenancy.planning.observed import ObservedTenant, uncounted
from tenancy.planning.settings import lifted_guards
from tenancy.verification.drift import drift, named
from tenancy.verification.findings import Finding, Outcome
from tenancy.verification.snapshot import Snapshot

LEFT_BEHIND = "left-behind"
REAPPLY = "run `platformkit install`, which brings every tenant back to its Tenant object"
_NAME_LABEL = "kubernetes.io/metadata.name"
_QUOTA_BENCHMARKS = {
    "resource-quota": ["requests.cpu", "requests.memory", "requests.ephemeral-storage"],
    "object-quota": [
        *("pods", "services", "replicationcontrollers", "resourcequotas", "secrets", "configmaps"),
        *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
    ],
}


def check_fences(cluster: Snapshot, name: str) -> Iterator[Finding]:
    held, tenant, namespaces = cluster.observed[name], cluster.tenants.get(name), cluster.namespaces_of(name)
    like = Finding("fence", Outcome.BREACHED, "", (name,), fix=REAPPLY)
    for impostor in cluster.impostors.get(name, ()):
        message = f"it has the label of {name}, whose NetworkPolicy so admits its pods"
        fix = f"remove its label {names.TENANT_LABEL}"
        yield replace(like, message=message, namespace=impostor, object=f"{NAMESPACES.kind}/{impostor}", fix=fix)
    for namespace in namespaces:
        yield from _doors(cluster, name, namespace)
    if name in cluster.unreadable:
        message, fix = f"it cannot be rendered: {cluster.unreadable[name]}", "correct the Tenant"
        yield replace(like, outcome=Outcome.UNKNOWN, message=message, object=f"Tenant/{name}", fix=fix)
    elif tenant is None:
        yield from (_abandoned(held, namespace) for namespace in namespaces)
    elif name not in namespaces:
        message = "the tenant's home namespace is missing, being deleted, or not labelled as the tenant's"
        yield replace(like, message=message, namespace=name, object=f"{NAMESPACES.kind}/{name}")
    else:
        yield from _objects(cluster, tenant, like)
        yield _budget(cluster, tenant)
        asked = {names.namespace_name(name, obj["metadata"]["name"]) for obj in held.subnamespaces}
        for namespace in namespaces[1:]:
            if namespace not in asked:
                message = "its Subnamespace is gone; it keeps its slice, and was checked like the others"
                yield Finding(LEFT_BEHIND, Outcome.HOLDS, message, (name,), namespace, f"{NAMESPACES.kind}/{namespace}")


def _objects(cluster: Snapshot, tenant: Tenant, like: Finding) -> Iterator[Finding]:
    held = cluster.observed[tenant.name]
    expected = held.expected(tenant, cluster.platform)
    for wanted in expected:
        kind, namespace, name = key_of(wanted)
        live, finding = held.live(wanted), replace(like, namespace=namespace or name, object=named(wanted))
        if problem := drift(wanted, live):
            finding = replace(finding, message=problem)
        elif live and kind == QUOTAS.kind and uncounted(live) is None:
            message, fix = "its limits are not in its status, so not yet enforced", "check kube-controller-manager"
            finding = replace(finding, outcome=Outcome.UNKNOWN, message=message, fix=fix)
        else:
            finding = replace(finding, outcome=Outcome.HOLDS, message="as rendered", fix=None)
        yield finding
        if (kind, name) == (QUOTAS.kind, names.OBJECT_NAME):
            yield from _quota_keys(finding, wanted, live or {}, lifted_guards(tenant, cluster.platform))
    keys, namespaces = set(map(key_of, expected)), cluster.namespaces_of(tenant.name)
    for key, live in held.objects.items():
        if key not in keys and key[1] in namespaces:
            yield replace(like, message="the Tenant no longer calls for it", namespace=key[1], object=named(live))


def _quota_keys(like: Finding, wanted: Manifest, live: Manifest, lifted: set[str]) -> Iterator[Finding]:
    enforced = live.get("status", {}).get("hard", {})
    for benchmark, keys in _QUOTA_BENCHMARKS.items():
        finding = replace(like, check=f"quota/{benchmark}", benchmarks=(benchmark,))
        if not (absent := [key for key in keys if key not in enforced]):
            yield replace(finding, outcome=Outcome.HOLDS, message="each key is enforced", fix=None)
        elif lifted and not any(key in wanted["spec"]["hard"] for key in absent):
            yield replace(finding, outcome=Outcome.LIFTED, message=f"there is no limit on {', '.join(absent)}")
        else:
            outcome = like.outcome if like.outcome.fails else Outcome.BREACHED
            yield replace(finding, outcome=outcome, message=f"it does not limit {', '.join(absent)}")


def _budget(cluster: Snapshot, tenant: Tenant) -> Finding:
    """From the live quotas alone, so that a wrong ledger cannot hide an overshoot."""
    held, budget = cluster.observed[tenant.name], cluster.platform.budget_of(tenant)
    summed = total(
        larger(*(held.amounts(name, part, "hard") for part in ("spec", "status"))) for name in held.namespaces
    )
    over = [
        f"{spell(key, summed[key])} {key} of a budget of {spell(key, budget.get(key, ZERO))}"
        for key in excess(summed, budget)
    ]
    if over:
        message = f"its quotas add up to {', '.join(over)}"
        return Finding("budget", Outcome.BREACHED, message, (tenant.name,), object=f"Tenant/{tenant.name}", fix=REAPPLY)
    return Finding("budget", Outcome.HOLDS, "its quotas add up to no more than its budget", (tenant.name,))


def _abandoned(held: ObservedTenant, namespace: str) -> Finding:
    live = held.namespaces[namespace]
    problems = [f"{named(binding)} still grants access" for binding in held.within(namespace, ROLE_BINDINGS)]
    kinds = (QUOTAS, LIMIT_RANGES, NETWORK_POLICIES)
    problems += [f"it has no {k.kind}" for k in kinds if (k.kind, namespace, names.OBJECT_NAME) not in held.objects]
    if not label(live, "pod-security.kubernetes.io/enforce"):
        problems.append("it has no Pod Security level")
    if label(live, names.STATE_LABEL) != "abandoned":
        problems.append("it is not read-only")
    finding = Finding(LEFT_BEHIND, Outcome.HOLDS, "", (held.tenant,), namespace, named(live))
    if not problems:
        return replace(finding, message="its Tenant is gone; it is read-only, and its fence stands")
    fix = f"restore the Tenant, or run `platformkit tenant delete {held.tenant} --keep-namespaces`"
    return replace(finding, outcome=Outcome.BREACHED, message=f"its Tenant is gone, yet {'; '.join(problems)}", fix=fix)


def _doors(cluster: Snapshot, tenant: str, namespace: str) -> Iterator[Finding]:
    """NetworkPolicies add up, so any of the tenant's own can admit more than the platform's does."""
    within = {
        names.TENANT_LABEL: {tenant},
        _NAME_LABEL: {*cluster.observed[tenant].namespaces, *cluster.platform.spec.trusted_namespaces},
    }
    for policy in cluster.network_policies.get(namespace, ()):
        rules = policy["spec"].get("ingress", []) if "Ingress" in policy["spec"]["policyTypes"] else []
        if any(not rule.get("from") or not all(_is_within(peer, within) for peer in rule["from"]) for rule in rules):
            message = "it admits traffic from outside the tenant"
            yield Finding("network", Outcome.OPENED, message, (tenant,), namespace, named(policy))


def _is_within(peer: Manifest, within: dict[str, set[str]]) -> bool:
    if (selector := peer.get("namespaceSelector")) is None:
        return "ipBlock" not in peer
    terms = [(key, [value]) for key, value in selector.get("matchLabels", {}).items()]
    terms += [
        (term["key"], term["values"]) for term in selector.get("matchExpressions", []) if term["operator"] == "In"
    ]
    return any(within.get(key, set()).issuperset(values) for key, values in terms)
