"""The traffic that our NetworkPolicies would cut off in a namespace that has none yet, or keep from new pods. Pure.

The API server records no packets, so this names what can be reached now, and who is configured to reach it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from platformkit.errors import some
from platformkit.model import Manifest
from platformkit.model.kinds import GATEWAY_ROUTES, NETWORK_POLICIES
from platformkit.model.metadata import label, matches
from tenancy.api.names import MANAGED_LABEL
from tenancy.checking.findings import CheckFinding
from tenancy.checking.inventory import Inventory
from tenancy.checking.objects import name_of, title_of
from tenancy.checking.survey import Survey
from tenancy.planning import workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.network_policies import EXPOSED_LABEL
from tenancy.planning.own_objects import is_earlier, unselected_pods
from tenancy.planning.published import OUTSIDE_TYPES, ROUTE_KINDS, backends

_OWN_POLICY = "the team can admit them with a NetworkPolicy of its own"
_ADMIT = "admit that traffic with a NetworkPolicy"
_EXPOSE = f'label its pods {EXPOSED_LABEL}: "true"'
_TRUST = "set the Platform's spec.gateway, or add the proxy's namespace to its spec.trustedNamespaces"
_TRUST_RISK = "its pods can then reach every tenant's"
_ROUTES = [kind.kind for kind in ROUTE_KINDS]


def cut_off(
    found: Survey, proposal: Proposal, webhooks: Sequence[Manifest], earlier: str | None
) -> Iterator[CheckFinding]:
    """`webhooks` are the references to Services by which the API server calls into the cluster.

    `earlier` is the namespace's record of the policies that it came with, if it has been adopted.
    """
    inventory = found.inventory
    policies = inventory.objects[NETWORK_POLICIES.kind]
    pods = [(one.title, one.pod["metadata"].get("labels", {})) for one in found.workloads if not one.has_finished]
    blank = CheckFinding("", "", proposal.namespace, "", "warning")
    open_pods = [labels for _, labels in pods if not _is_limited(labels, policies, "Ingress")]
    for service in inventory.objects["Service"]:
        selector = service["spec"].get("selector")
        if served := [labels for labels in open_pods if selector and matches({"matchLabels": selector}, labels)]:
            about = replace(blank, object=f"Service/{service['metadata']['name']}")
            yield from _callers(about, service, served, inventory, proposal, webhooks)
    for direction in ("Ingress", "Egress"):
        selectors = unselected_pods((one for one in policies if is_earlier(one, earlier)), direction)
        for title, labels in pods:
            if not (_is_limited(labels, policies, direction) or any(matches(one, labels) for one in selectors)):
                message = (
                    f"the team's policies are too many to step around, so its pods would lose all {direction.lower()}; "
                    "give them a NetworkPolicy of their own"
                )
                yield replace(blank, rule="traffic/uncovered", object=title, message=message)
    allow = proposal.allow
    is_open = "traffic" in allow.lift or allow.egress == "own"
    if not is_open and (free := [title for title, labels in pods if not _is_limited(labels, policies, "Egress")]):
        what = "the cloud's metadata service, and so the node's cloud credentials; use workload identity"
        if allow.egress == "listed":
            what = "any address outside the cluster but for allow.egressRanges"
        about = replace(blank, rule="traffic/egress", object=f"Namespace/{proposal.namespace}")
        yield about.saying(f"its pods would no longer reach {what}", some(free, 1))


def unreachable(objects: Sequence[Manifest], stored: Sequence[Manifest], proposal: Proposal) -> Iterator[CheckFinding]:
    """The Services in a user's files that would not get the traffic they are for. `stored` are NetworkPolicies."""
    own = [obj for obj in (*objects, *stored) if obj["kind"] == NETWORK_POLICIES.kind and not label(obj, MANAGED_LABEL)]
    pods = [workloads.template_of(obj) for obj in objects if workloads.is_workload(obj)]
    labelled = [pod["metadata"].get("labels", {}) for pod in pods if label(pod, EXPOSED_LABEL) != "true"]
    closed = [labels for labels in labelled if not _is_limited(labels, own, "Ingress")]
    for service in (obj for obj in objects if (obj["apiVersion"], obj["kind"]) == ("v1", "Service")):
        selector = service["spec"].get("selector")
        if not (selector and any(matches({"matchLabels": selector}, labels) for labels in closed)):
            continue
        about = CheckFinding("", title_of(service), proposal.namespace, "", "warning")
        if service["spec"].get("type") in OUTSIDE_TYPES:
            message = f"its clients outside the cluster would be dropped; {_EXPOSE}, or {_ADMIT}"
            yield replace(about, rule="traffic/outside", message=message)
        routes = (obj for obj in objects if obj["kind"] in _ROUTES)
        route = next((obj for obj in routes if name_of(service) in dict(backends(obj))), None)
        if route and not (proposal.platform.calling_namespaces or proposal.platform.spec.trusted_ranges):
            about = replace(about, rule="traffic/proxy", admin_fix=_TRUST, risk=_TRUST_RISK)
            yield about.saying(f"the proxy that serves its route would not reach its pods; {_ADMIT}", title_of(route))


def unattached(objects: Sequence[Manifest], proposal: Proposal) -> Iterator[CheckFinding]:
    """The routes in a user's files that name Gateways, and not the platform's."""
    if not (shared := proposal.platform.spec.gateway):
        return
    message = f"it names a Gateway other than the platform's, {{name: {shared.name}, namespace: {shared.namespace}}}"
    for route in (obj for obj in objects if obj["kind"] in [kind.kind for kind in GATEWAY_ROUTES]):
        parents = (one for one in route["spec"].get("parentRefs", ()) if one.get("kind", "Gateway") == "Gateway")
        named = [f"{one.get('namespace', proposal.namespace)}/{one['name']}" for one in parents]
        if named and str(shared) not in named:
            about = CheckFinding("traffic/gateway", title_of(route), proposal.namespace, "", "warning")
            yield about.saying(message, named[0])


def isolating(objects: Sequence[Manifest], stored: Sequence[Manifest], namespace: str) -> Iterator[CheckFinding]:
    """The new policies in a user's files for a namespace in audit mode, where nothing else isolates their pods."""
    known = set(map(name_of, stored))
    message = (
        "in audit mode it cuts its pods off from all outside the tenant whom it does not name; the tenant's own "
        "pods are let in again within seconds by the controller, or else by `platformkit tenant apply`"
    )
    for obj in objects:
        if obj["kind"] == NETWORK_POLICIES.kind and name_of(obj) not in known:
            yield CheckFinding("traffic/isolates", title_of(obj), namespace, message, "warning")


def _callers(
    about: CheckFinding,
    service: Manifest,
    served: list[dict[str, str]],
    inventory: Inventory,
    proposal: Proposal,
    webhooks: Sequence[Manifest],
) -> Iterator[CheckFinding]:
    name = service["metadata"]["name"]
    trusted = ", ".join(proposal.platform.calling_namespaces)
    is_exposed = all(label({"metadata": {"labels": labels}}, EXPOSED_LABEL) == "true" for labels in served)
    is_outside = service["spec"]["type"] in OUTSIDE_TYPES
    if is_outside and is_exposed:
        return
    if is_outside:
        message = f"its clients outside the cluster would be cut off; {_EXPOSE}"
        yield replace(about, rule="traffic/outside", message=message)
    if any((one["namespace"], one["name"]) == (proposal.namespace, name) for one in webhooks):
        message = f"the API server calls it, for a webhook or an API, and may be cut off; {_OWN_POLICY}"
        yield replace(about, rule="traffic/api-server", message=message)
    routes = [title_of(route) for route in _routes(inventory) if name in dict(backends(route))]
    if routes:
        unless = f", unless it runs in {trusted}" if trusted else ""
        proxy = replace(about, rule="traffic/proxy", admin_fix=_TRUST, risk=_TRUST_RISK)
        yield proxy.saying(f"the proxy that serves its route would be cut off{unless}", routes[0])
    message = f"callers outside this tenant{f' and {trusted}' if trusted else ''} would be cut off; {_OWN_POLICY}"
    yield replace(about, rule="traffic/ingress", message=message)


def _is_limited(labels: dict[str, str], policies: Sequence[Manifest], direction: str) -> bool:
    """Whether a policy of the team's selects such a pod. Ours then leave it as it is."""
    specs = (policy["spec"] for policy in policies if direction in policy["spec"].get("policyTypes", ["Ingress"]))
    return any(matches(spec.get("podSelector", {}), labels) for spec in specs)


def _routes(inventory: Inventory) -> list[Manifest]:
    return [obj for kind in _ROUTES for obj in inventory.objects[kind]]
