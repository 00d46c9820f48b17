"""One tenant's namespaces, as read: are they and our objects in them as rendered, and within the budget? Pure."""

from collections.abc import Iterator
from dataclasses import replace

from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import key_of, label
from tenancy.api import names
from tenancy.api.budget import ZERO, excess, larger, spell, total
from tenancy.api.tenant import Tenant
from tenancy.planning.network_policies import EXPOSED_LABEL, EXPOSED_POLICY, opens_whole_pods
from tenancy.planning.observed import ObservedTenant, uncounted
from tenancy.planning.overdue import overdue
from tenancy.planning.ownership import is_audited, is_being_released, is_listed
from tenancy.planning.rendering import expected_objects
from tenancy.planning.settings import lifted_guards
from tenancy.verification.findings import REAPPLY, Finding, Outcome, drift, named
from tenancy.verification.network.egress import check_egress
from tenancy.verification.network.policies import follows_a_service, open_policies
from tenancy.verification.snapshot import Snapshot

LEFT_BEHIND = "left-behind"
_QUOTA_BENCHMARKS = {
    "resource-quota": ["requests.cpu", "requests.memory", "requests.ephemeral-storage"],
    "object-quota": [
        *("pods", "services", "replicationcontrollers", "resourcequotas", "secrets", "configmaps"),
        *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
    ],
}


def check_namespaces(cluster: Snapshot, name: str) -> Iterator[Finding]:
    observed = cluster.observed[name]
    tenant = cluster.tenants.get(name)
    namespaces = cluster.namespaces_of(name)
    template = Finding("fence", Outcome.BREACHED, "", (name,), fix=REAPPLY)
    for foreign in cluster.mislabelled.get(name, ()):
        message = f"it has the label of {name}, whose NetworkPolicy so admits its pods"
        fix = f"remove its label {names.TENANT_LABEL}"
        yield replace(template, message=message, namespace=foreign, object=f"{NAMESPACES.kind}/{foreign}", fix=fix)
    for namespace in namespaces:
        for policy in open_policies(cluster, name, namespace):
            message = "it admits traffic from outside the tenant"
            yield Finding("network", Outcome.OPENED, message, (name,), namespace, named(policy))
        for policy in observed.within(namespace, NETWORK_POLICIES) if namespace in cluster.exposed else ():
            if policy["metadata"]["name"].startswith(EXPOSED_POLICY):
                ports = "any port" if opens_whole_pods(policy["metadata"]["name"]) else "their Service's ports"
                message = (
                    f"pods labelled {EXPOSED_LABEL} accept traffic to {ports} from anywhere, other tenants included"
                )
                yield Finding("network", Outcome.OPENED, message, (name,), namespace, named(policy))
    if name in cluster.unreadable:
        message = f"it cannot be rendered: {cluster.unreadable[name]}"
        fix = "correct the Tenant"
        yield replace(template, outcome=Outcome.UNKNOWN, message=message, object=f"Tenant/{name}", fix=fix)
    elif tenant is None:
        yield from (_check_abandoned(observed, namespace) for namespace in namespaces)
    elif name not in namespaces:
        message = "the tenant's home namespace is missing, being deleted, or not labelled as the tenant's"
        yield replace(template, message=message, namespace=name, object=f"{NAMESPACES.kind}/{name}")
    else:
        yield from _check_objects(cluster, tenant, template)
        yield _check_budget(cluster, tenant)
        for namespace in namespaces:
            yield from _check_entry(cluster, tenant, namespace)
        for message in overdue(observed, cluster.now):
            fix = "see that `platformkit controller` is running"
            yield Finding("overdue", Outcome.HOLDS, message, (name,), name, fix=fix)


def _check_entry(cluster: Snapshot, tenant: Tenant, namespace: str) -> Iterator[Finding]:
    """What asks for this namespace, and on which terms."""
    observed = cluster.observed[tenant.name]
    finding = Finding(LEFT_BEHIND, Outcome.HOLDS, "", (tenant.name,), namespace, f"{NAMESPACES.kind}/{namespace}")
    if not (namespace == tenant.name or tenant.entry(namespace) or observed.subnamespace_of(namespace)):
        what = "it has left spec.namespaces" if is_listed(tenant.name, namespace) else "its Subnamespace is gone"
        yield replace(finding, message=f"{what}; it keeps its slice, and was checked like the others")
    if is_being_released(observed.namespaces[namespace]):
        fix = f"finish it with `platformkit tenant release {tenant.name}`"
        yield replace(finding, check="enforcement", outcome=Outcome.BREACHED, message="its release has begun", fix=fix)
    elif cluster.is_audited(tenant.name, namespace):
        message = "it is in audit mode, and not enforced: no guard, quota or NetworkPolicy of ours holds there"
        fix = f"run `platformkit check --tenant {tenant.name}`, and then take enforcement: audit out of its entry"
        yield replace(finding, check="enforcement", outcome=Outcome.BREACHED, message=message, fix=fix)
    else:
        yield from check_egress(cluster, tenant.name, namespace)


def _check_objects(cluster: Snapshot, tenant: Tenant, template: Finding) -> Iterator[Finding]:
    observed = cluster.observed[tenant.name]
    expected = expected_objects(tenant, cluster.platform, observed, cluster.now)
    for wanted in expected:
        kind, namespace, name = key_of(wanted)
        live = observed.live(wanted)
        finding = replace(template, namespace=namespace or name, object=named(wanted))
        if (problem := drift(wanted, live)) and follows_a_service(live or wanted, cluster.platform):
            finding = _behind_its_service(finding)
        elif problem:
            finding = replace(finding, message=problem)
        elif live and kind == QUOTAS.kind and uncounted(live) is None:
            message = "its limits are not in its status, so not yet enforced"
            fix = "check kube-controller-manager"
            finding = replace(finding, outcome=Outcome.UNKNOWN, message=message, fix=fix)
        else:
            finding = replace(finding, outcome=Outcome.HOLDS, message="as rendered", fix=None)
        yield finding
        if (kind, name) == (QUOTAS.kind, names.OBJECT_NAME):
            config = cluster.config(tenant.name, namespace or "")
            if not config.is_audited:
                yield from _check_quota_keys(finding, wanted, live or {}, lifted_guards(config.tenant, config.platform))
    keys = set(map(key_of, expected))
    namespaces = cluster.namespaces_of(tenant.name)
    for key, live in observed.objects.items():
        if key not in keys and key[1] in namespaces:
            finding = replace(
                template, message="the Tenant no longer calls for it", namespace=key[1], object=named(live)
            )
            yield _behind_its_service(finding) if follows_a_service(live, cluster.platform) else finding


def _behind_its_service(finding: Finding) -> Finding:
    """A team can change a Service at any moment, which is no breach."""
    fix = "run `platformkit tenant apply`, or the controller"
    return replace(
        finding, check="overdue", outcome=Outcome.HOLDS, message="it has not followed its Service yet", fix=fix
    )


def _check_quota_keys(template: Finding, wanted: Manifest, live: Manifest, lifted: set[str]) -> Iterator[Finding]:
    enforced = live.get("status", {}).get("hard", {})
    for benchmark, keys in _QUOTA_BENCHMARKS.items():
        finding = replace(template, check=f"quota/{benchmark}", benchmarks=(benchmark,))
        if not (absent := [key for key in keys if key not in enforced]):
            yield replace(finding, outcome=Outcome.HOLDS, message="each key is enforced", fix=None)
        elif lifted and not any(key in wanted["spec"]["hard"] for key in absent):
            yield replace(finding, outcome=Outcome.LIFTED, message=f"there is no limit on {', '.join(absent)}")
        else:
            outcome = template.outcome if template.outcome.fails else Outcome.BREACHED
            yield replace(finding, outcome=outcome, message=f"it does not limit {', '.join(absent)}")


def _check_budget(cluster: Snapshot, tenant: Tenant) -> Finding:
    """From the live quotas alone, so that a wrong ledger cannot hide an overshoot."""
    observed = cluster.observed[tenant.name]
    budget = cluster.platform.budget_of(tenant)
    summed = total(
        larger(*(observed.amounts(name, part, "hard") for part in ("spec", "status"))) for name in observed.namespaces
    )
    over = [
        f"{spell(key, summed[key])} {key} of a budget of {spell(key, budget.get(key, ZERO))}"
        for key in excess(summed, budget)
    ]
    if over:
        message = f"its quotas add up to {', '.join(over)}"
        return Finding("budget", Outcome.BREACHED, message, (tenant.name,), object=f"Tenant/{tenant.name}", fix=REAPPLY)
    return Finding("budget", Outcome.HOLDS, "its quotas add up to no more than its budget", (tenant.name,))


def _check_abandoned(observed: ObservedTenant, namespace: str) -> Finding:
    live = observed.namespaces[namespace]
    problems = [f"{named(binding)} still grants access" for binding in observed.within(namespace, ROLE_BINDINGS)]
    kinds = (QUOTAS, LIMIT_RANGES, NETWORK_POLICIES)
    problems += ["it is in audit mode, and not enforced"] if is_audited(live) else []
    problems += [f"it has no {k.kind}" for k in kinds if (k.kind, namespace, names.OBJECT_NAME) not in observed.objects]
    if not label(live, "pod-security.kubernetes.io/enforce"):
        problems.append("it has no Pod Security level")
    if label(live, names.STATE_LABEL) != "abandoned":
        problems.append("it is not read-only")
    finding = Finding(LEFT_BEHIND, Outcome.HOLDS, "", (observed.tenant,), namespace, named(live))
    if not problems:
        return replace(finding, message="its Tenant is gone; it is read-only, and its limits and policies are in place")
    fix = f"restore the Tenant, or run `platformkit tenant delete {observed.tenant} --keep-namespaces`"
    return replace(finding, outcome=Outcome.BREACHED, message=f"its Tenant is gone, yet {'; '.join(problems)}", fix=fix)
