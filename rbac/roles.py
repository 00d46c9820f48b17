"""The three shared ClusterRoles. They are bound per namespace, and other kinds join them by aggregation."""

from platformkit.model import Manifest
from platformkit.model.kinds import READ_VERBS, WRITE_VERBS, aggregation_label

ROLES = ("owner", "developer", "viewer")
"""Each holds the rights of those after it."""


_WORKLOADS = {
    "": ["configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "serviceaccounts", "services"],
    "apps": ["deployments", "replicasets", "statefulsets"],
    "autoscaling": ["horizontalpodautoscalers"],
    "batch": ["cronjobs", "jobs"],
    "coordination.k8s.io": ["leases"],
    "networking.k8s.io": ["ingresses", "networkpolicies"],
    "policy": ["poddisruptionbudgets"],
}
_SCALES = {"": ["replicationcontrollers/scale"], "apps": [f"{kind}/scale" for kind in _WORKLOADS["apps"]]}
_OWNED = {
    "rbac.authorization.k8s.io": ["rolebindings", "roles"],
    "platformkit.io": ["budgetrequests", "memberships", "subnamespaces"],
}
_EVENTS = {"": ["events"], "events.k8s.io": ["events"]}
_OBSERVED = {
    "": ["endpoints", "events", "limitranges", "pods/log", "pods/status", "resourcequotas"],
    "apps": ["controllerrevisions", "daemonsets"],
    "discovery.k8s.io": ["endpointslices"],
    "events.k8s.io": ["events"],
    "metrics.k8s.io": ["pods"],
}
# Charts' Roles ask for these, and an owner must hold a right to grant it. None opens anything new: the first three have
# no verb beyond get and create, `finalizers` only lets an ownerReference block deletion, and `extensions` is gone.
_CONNECTIONS = {"": ["pods/attach", "pods/exec", "pods/portforward"]}
_FINALIZERS = {group: [f"{kind}/finalizers" for kind in kinds] for group, kinds in _WORKLOADS.items()}
_RETIRED = {"extensions": ["daemonsets", "deployments", "ingresses", "networkpolicies", "replicasets"]}

# Nobody gets bind, escalate, impersonate, a proxy, or a write to a status. Kubernetes lets an owner grant only what
# the owner holds, so no Role of theirs can add these.
_GRANTS: dict[str, list[tuple[dict[str, list[str]], list[str]]]] = {
    "owner": [
        (_OWNED, WRITE_VERBS),
        *((kinds, READ_VERBS + WRITE_VERBS) for kinds in (_CONNECTIONS, _FINALIZERS, _RETIRED)),
    ],
    "developer": [
        (_WORKLOADS, WRITE_VERBS),
        (_EVENTS, WRITE_VERBS),
        ({"": ["secrets"]}, READ_VERBS + WRITE_VERBS),
        (_SCALES, ["update", "patch"]),
        (_CONNECTIONS, ["get", "create"]),
        ({"": ["pods/ephemeralcontainers", "pods/resize"]}, ["get", "update", "patch"]),
        ({"": ["pods/eviction", "serviceaccounts/token"]}, ["create"]),
        # A guard holds whoever may not delete these to the ones that expire.
        ({"platformkit.io": ["subnamespaces"]}, ["create", "update", "patch"]),
    ],
    "viewer": [(_WORKLOADS, READ_VERBS), (_OWNED, READ_VERBS), (_OBSERVED, READ_VERBS), (_SCALES, ["get"])],
}


def cluster_role_name(role: str) -> str:
    return f"platformkit:{role}"


def rules(role: str) -> list[Manifest]:
    """What `role` may do before other kinds join it."""
    return [rule for held in ROLES[ROLES.index(role) :] for rule in _own_rules(held)]


def cluster_roles() -> list[Manifest]:
    """For each role, a ClusterRole with our rules, and `platformkit:ROLE`, which the cluster fills by aggregation."""
    found = []
    for rank, role in enumerate(ROLES):
        selectors = [{"matchLabels": _joins(held)} for held in ROLES[rank:]]
        found += [
            _cluster_role({"name": f"{cluster_role_name(role)}-rules", "labels": _joins(role)}, rules=_own_rules(role)),
            _cluster_role({"name": cluster_role_name(role)}, aggregationRule={"clusterRoleSelectors": selectors}),
        ]
    return found


def _own_rules(role: str) -> list[Manifest]:
    return [
        {"apiGroups": [group], "resources": list(resources), "verbs": list(verbs)}
        for kinds, verbs in _GRANTS[role]
        for group, resources in kinds.items()
    ]


def _joins(role: str) -> dict[str, str]:
    return {aggregation_label(role): "true"}


def _cluster_role(metadata: Manifest, **fields: object) -> Manifest:
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": metadata, **fields}
