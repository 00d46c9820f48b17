"""Small objects that every guard admits. A probe changes one thing in one of them."""

from collections.abc import Collection, Iterable
from typing import Any

from platformkit.model import Manifest, parse_quantity
from tenancy.api.names import GROUP, VERSION

NAME = "isolation-probe-7f3a"
"""Not a name that a tenant is likely to have used."""


def manifest(api_version: str, kind: str, **content: Any) -> Manifest:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": NAME}, **content}


def container(**fields: Any) -> Manifest:
    secure = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    return {"name": "main", "image": "probe", "imagePullPolicy": "Always", "securityContext": secure, **fields}


def pod(main: Manifest | None = None, **spec: Any) -> Manifest:
    """A pod that meets restricted Pod Security. `main` replaces fields of its container."""
    secure = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    return manifest("v1", "Pod", spec={"securityContext": secure, "containers": [container(**main or {})], **spec})


def within(limit_ranges: Iterable[Manifest], types: Collection[str], wanted: dict[str, str]) -> dict[str, str]:
    """The amounts nearest to `wanted` that the LimitRanges allow for these types, such as Container and Pod."""
    limits = [limit for found in limit_ranges for limit in found["spec"].get("limits") or () if limit["type"] in types]
    amounts = dict(wanted)
    for bound, nearest in (("max", min), ("min", max)):
        for limit in limits:
            for resource in amounts.keys() & limit.get(bound, {}).keys():
                amounts[resource] = nearest(amounts[resource], limit[bound][resource], key=parse_quantity)
    return amounts


def service(**spec: Any) -> Manifest:
    return manifest("v1", "Service", spec={"ports": [{"port": 80}], **spec})


def ingress(host: str | None, **spec: Any) -> Manifest:
    path = {"path": "/", "pathType": "Prefix", "backend": {"service": {"name": NAME, "port": {"number": 80}}}}
    rule = {"http": {"paths": [path]}} | ({"host": host} if host else {})
    return manifest("networking.k8s.io/v1", "Ingress", spec={"rules": [rule], **spec})


def network_policy(**spec: Any) -> Manifest:
    return manifest("networking.k8s.io/v1", "NetworkPolicy", spec={"podSelector": {}, **spec})


def claim(**spec: Any) -> Manifest:
    small = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    return manifest("v1", "PersistentVolumeClaim", spec=small | spec)


def resource_claim(*requests: Manifest, **devices: Any) -> Manifest:
    named = [{"name": f"gpu-{number}", **request} for number, request in enumerate(requests)]
    return manifest("resource.k8s.io/v1", "ResourceClaim", spec={"devices": {"requests": named, **devices}})


def disruption_budget(**spec: Any) -> Manifest:
    return manifest("policy/v1", "PodDisruptionBudget", spec={"selector": {}, **spec})


def event(namespace: str, **content: Any) -> Manifest:
    subject = {"kind": "Pod", "name": NAME, "namespace": namespace}
    return manifest("v1", "Event", **{"involvedObject": subject, "reason": "Probe"} | content)


def binding(*subjects: Manifest, role: str = "platformkit:viewer") -> Manifest:
    reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role}
    return manifest("rbac.authorization.k8s.io/v1", "RoleBinding", roleRef=reference, subjects=list(subjects))


def subnamespace(name: str) -> Manifest:
    return with_metadata(manifest(f"{GROUP}/{VERSION}", "Subnamespace", spec={}), name=name)


def membership(subject: str, **spec: Any) -> Manifest:
    return manifest(f"{GROUP}/{VERSION}", "Membership", spec={"subject": subject, "role": "viewer", **spec})


def budget_request() -> Manifest:
    return manifest(f"{GROUP}/{VERSION}", "BudgetRequest", spec={"budget": {"cpu": 1}, "reason": NAME})


def token_request(seconds: int, **spec: Any) -> Manifest:
    spec = {"expirationSeconds": seconds, **spec}
    return {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec}


def with_metadata(sample: Manifest, **metadata: Any) -> Manifest:
    return sample | {"metadata": sample["metadata"] | metadata}
