"""Default requests, limits and object counts of a tenant's namespaces."""

from platformkit.model import Manifest
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.settings import EVENT_KEYS, allowances, compute_limits, default_requests, kind_counts, may_expose

_POLICIES = "count/networkpolicies.networking.k8s.io"
_COUNTS = {
    "pods": 100,
    "count/pods": 500,  # `pods` leaves out those that have finished
    "services": 50,
    "secrets": 250,
    "configmaps": 250,
    "persistentvolumeclaims": 50,
    "replicationcontrollers": 20,
    "resourcequotas": 50,
    "count/serviceaccounts": 100,
    "count/deployments.apps": 50,
    "count/replicasets.apps": 600,  # a Deployment keeps ten old ones
    "count/statefulsets.apps": 25,
    "count/controllerrevisions.apps": 300,
    "count/jobs.batch": 250,
    "count/cronjobs.batch": 50,
    "count/horizontalpodautoscalers.autoscaling": 50,
    "count/ingresses.networking.k8s.io": 50,
    _POLICIES: 100,
    "count/poddisruptionbudgets.policy": 50,
    "count/leases.coordination.k8s.io": 100,
    "count/roles.rbac.authorization.k8s.io": 100,
    "count/rolebindings.rbac.authorization.k8s.io": 100,
}


def limit_range(tenant: Tenant, platform: Platform, level: str) -> Manifest:
    """The requests of a container that states none, and any `allow.limits`.

    A default limit makes a pod that requests more than it invalid, so there is none unless the admin sets one.
    """
    requests = default_requests(tenant, platform, level) | {"ephemeral-storage": "64Mi"}
    limits = compute_limits(tenant, platform)
    bounds = {key: amounts for key, amounts in (("max", limits.maxima()), ("default", limits.defaults())) if amounts}
    return {"limits": [{"type": "Container", "defaultRequest": requests, **bounds}]}


def counts(tenant: Tenant, platform: Platform) -> dict[str, int]:
    """How many objects of each kind one namespace may hold."""
    allow = allowances(tenant, platform)
    offered = kind_counts(tenant, platform)
    found = offered if "fairness" in allow.lift else _COUNTS | offered | allow.counts
    if _POLICIES in found:  # ours for each published Service must leave the tenant its own
        for_each = bool(platform.spec.trusted_ranges) + may_expose(tenant, platform)
        found = found | {_POLICIES: found[_POLICIES] + for_each * found.get("services", 0)}
    return {key: count for key, count in found.items() if key not in EVENT_KEYS}
