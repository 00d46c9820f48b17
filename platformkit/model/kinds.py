"""Kubernetes' own kinds. Metadata is typed; specs stay plain JSON, so they fit every Kubernetes version."""

from operator import not_
from typing import Any

from pydantic import ConfigDict, Field

from platformkit.model.resource import Kind, Resource


class _Open(Resource):
    model_config = ConfigDict(extra="allow")


class _WithSpec(_Open):
    spec: dict[str, Any] = Field(default_factory=dict, exclude_if=not_)
    status: dict[str, Any] = Field(default_factory=dict, exclude_if=not_)


class ConfigMap(_Open, version="v1"):
    data: dict[str, str] = Field(default_factory=dict, exclude_if=not_)


class Secret(_Open, version="v1"):
    type: str | None = None
    data: dict[str, str] = Field(default_factory=dict, exclude_if=not_, repr=False)
    string_data: dict[str, str] = Field(default_factory=dict, exclude_if=not_, repr=False)


class ServiceAccount(_Open, version="v1"): ...


class Namespace(_WithSpec, version="v1", namespaced=False): ...


class Node(_WithSpec, version="v1", namespaced=False): ...


class Pod(_WithSpec, version="v1"): ...


class Service(_WithSpec, version="v1"): ...


class PersistentVolumeClaim(_WithSpec, version="v1"): ...


class Deployment(_WithSpec, group="apps", version="v1"): ...


class StatefulSet(_WithSpec, group="apps", version="v1"): ...


class Job(_WithSpec, group="batch", version="v1"): ...


class HorizontalPodAutoscaler(_WithSpec, group="autoscaling", version="v2"): ...


class Ingress(_WithSpec, group="networking.k8s.io", version="v1"): ...


class NetworkPolicy(_WithSpec, group="networking.k8s.io", version="v1"): ...


# Kinds that we read and write as plain manifests.
NAMESPACES = Namespace.resource_kind
NETWORK_POLICIES = NetworkPolicy.resource_kind
QUOTAS = Kind("v1", "ResourceQuota", "resourcequotas")
LIMIT_RANGES = Kind("v1", "LimitRange", "limitranges")
EVENTS = Kind("v1", "Event", "events")
LEASES = Kind("coordination.k8s.io/v1", "Lease", "leases")
ROLES = Kind("rbac.authorization.k8s.io/v1", "Role", "roles")
ROLE_BINDINGS = Kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings")
CLUSTER_ROLES = Kind("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", False)
CLUSTER_ROLE_BINDINGS = Kind("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", False)
CRDS = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", False)
PRIORITY_CLASSES = Kind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", False)
STORAGE_CLASSES = Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", False)
POLICIES = Kind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", False)
POLICY_BINDINGS = Kind(
    "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", False
)

WELL_KNOWN: dict[tuple[str, str], Kind] = {
    (kind.api_version, kind.kind): kind
    for kind in (getattr(value, "resource_kind", value) for value in list(globals().values()))
    if isinstance(kind, Kind)
}
"""Every kind above, so that using one costs no discovery request."""


READ_VERBS = ["get", "list", "watch"]
WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"]


def aggregation_label(role: str) -> str:
    return f"platformkit.io/aggregate-to-{role}"
