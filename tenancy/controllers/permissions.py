"""The RBAC rules for what the tenant and Platform controllers write. What they watch, the manager works out."""

from collections.abc import Iterable

from platformkit.model import Manifest
from platformkit.model.kinds import (
    CLUSTER_ROLE_BINDINGS,
    CLUSTER_ROLES,
    DEVICE_CLASSES,
    NAMESPACES,
    PRIORITY_CLASSES,
    RESOURCE_CLAIMS,
    ROLES,
)
from tenancy.api import names
from tenancy.installation.install import KINDS_ROLES
from tenancy.planning.observed import COPIED_KINDS, MANAGED_KINDS
from tenancy.reconcile.capsule import CAPSULE_TENANTS

_WRITTEN = (NAMESPACES, *MANAGED_KINDS, *COPIED_KINDS, PRIORITY_CLASSES, DEVICE_CLASSES)


def _rule(group: str, resources: list[str], verbs: list[str], only: Iterable[str] = ()) -> Manifest:
    rule: Manifest = {"apiGroups": [group], "resources": resources, "verbs": verbs}
    return rule | ({"resourceNames": list(only)} if only else {})


RULES = [
    *(_rule(kind.group, [kind.plural], ["get", "create", "patch", "delete"]) for kind in _WRITTEN),
    _rule("", ["resourcequotas/status"], ["patch"]),
    _rule("", ["serviceaccounts"], ["create"]),
    _rule(names.GROUP, ["subnamespaces/status", "memberships/status", "budgetrequests/status"], ["patch"]),
    _rule(names.GROUP, ["subnamespaces"], ["get", "patch", "delete"]),
    _rule(names.GROUP, ["memberships", "budgetrequests"], ["delete"]),
    # To name the workloads whose pods would be refused: each one's template is sent as a dry run.
    _rule("", ["pods", "replicationcontrollers"], ["list"]),
    _rule("apps", ["daemonsets", "deployments", "replicasets", "statefulsets"], ["list"]),
    _rule("batch", ["cronjobs", "jobs"], ["list"]),
    _rule("autoscaling", ["horizontalpodautoscalers"], ["list"]),
    _rule("", ["podtemplates"], ["create"]),
    # With the pods, to count what a namespace in audit mode uses.
    _rule("", ["persistentvolumeclaims", "services"], ["list"]),
    _rule(RESOURCE_CLAIMS.group, [RESOURCE_CLAIMS.plural], ["list"]),
    _rule(CAPSULE_TENANTS.group, ["tenants"], ["get", "list", "patch"]),
    _rule(CAPSULE_TENANTS.group, ["tenants/status"], ["get", "patch"]),
    _rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
    # Any role: taking one subject out of a team's binding, and leaving the others in, is a write to that binding.
    _rule(ROLES.group, [ROLES.plural, CLUSTER_ROLES.plural], ["bind"]),
    # For the Roles of a tenant's `allow.kinds`. Kubernetes cannot narrow this right to a name that is yet to be made.
    _rule(ROLES.group, [ROLES.plural], ["escalate"]),
    _rule(ROLES.group, [CLUSTER_ROLE_BINDINGS.plural], ["patch"], [names.PLATFORM_VIEWERS]),
    _rule(CLUSTER_ROLES.group, [CLUSTER_ROLES.plural], ["patch", "escalate"], KINDS_ROLES),
]
