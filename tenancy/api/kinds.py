"""The kinds that an admin may give to tenants, beyond those of their roles."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from platformkit.crd import Rule
from platformkit.model import Manifest, Model
from platformkit.model.metadata import DNS_LABEL
from tenancy.api import names
from tenancy.api.budget import Count

MOST_KINDS = 50
"""In one `allow.kinds`."""
# The groups that Kubernetes and we serve, each with the kinds that the guards make safe. The others are cluster-wide,
# or grant rights, set limits or bind pods to nodes. Viewers read every kind that is offered, so Secrets are left out.
_BUILT_IN: dict[str, list[str]] = {
    "": [
        *("configmaps", "endpoints", "events", "persistentvolumeclaims", "pods", "podtemplates"),
        *("replicationcontrollers", "serviceaccounts", "services"),
    ],
    "apps": ["controllerrevisions", "daemonsets", "deployments", "replicasets", "statefulsets"],
    "autoscaling": ["horizontalpodautoscalers"],
    "batch": ["cronjobs", "jobs"],
    "policy": ["poddisruptionbudgets"],
    "coordination.k8s.io": ["leases"],
    "discovery.k8s.io": ["endpointslices"],
    "events.k8s.io": ["events"],
    "networking.k8s.io": ["ingresses", "networkpolicies"],
    "resource.k8s.io": ["resourceclaims", "resourceclaimtemplates"],
}
_CLOSED_GROUPS = [
    *(f"{name}.k8s.io" for name in ("admissionregistration", "apiextensions", "apiregistration", "authentication")),
    *(f"{name}.k8s.io" for name in ("authorization", "certificates", "flowcontrol.apiserver", "node")),
    *(f"{name}.k8s.io" for name in ("rbac.authorization", "scheduling", "storage")),
    names.GROUP,
]
UNSAFE_KIND = (
    "this kind would undo a guard, or is not in that group; take it out. Of Kubernetes' own kinds, tenants can be "
    'given endpoints and podtemplates (group ""), daemonsets and controllerrevisions (apps), '
    "and endpointslices (discovery.k8s.io)"
)
SAFE_KIND = Rule(
    "".join(f"self.group == '{group}' ? self.resource in {safe} : " for group, safe in _BUILT_IN.items())
    + f"!(self.group in {_CLOSED_GROUPS})",
    UNSAFE_KIND,
)


class TenantKind(Model):
    """A namespaced kind that tenants may use, beyond those of their roles."""

    group: str = Field(pattern=rf"^(|apps|autoscaling|batch|policy|{DNS_LABEL}(\.{DNS_LABEL})+)$", max_length=189)
    """Such as cert-manager.io or apps. The core group is the empty string."""
    resource: Annotated[str, Field(pattern=f"^{DNS_LABEL}$")]
    """The plural, such as certificates."""
    count: Count = 50
    """How many a namespace may hold."""

    def __str__(self) -> str:
        return f"{self.resource}.{self.group}".rstrip(".")

    @property
    def is_safe(self) -> bool:
        safe = _BUILT_IN.get(self.group)
        return self.resource in safe if safe else self.group not in _CLOSED_GROUPS

    @model_validator(mode="after")
    def _refuse_unsafe(self) -> Self:
        # Earlier releases stored any group with a dot. Such a Platform must still open, so only the CRD refuses those.
        if not self.is_safe and "." not in self.group:
            raise ValueError(UNSAFE_KIND)
        return self


def safe_kind(group: str, resource: str) -> TenantKind | None:
    """Its entry for `allow.kinds`, if a Tenant would take one."""
    try:
        kind = TenantKind(group=group, resource=resource)
    except ValidationError:
        return None
    return kind if kind.is_safe else None


def rules_for(kinds: Iterable[TenantKind], verbs: list[str]) -> list[Manifest]:
    return [{"apiGroups": [kind.group], "resources": [kind.resource], "verbs": verbs} for kind in kinds]


def is_built_in(group: str) -> bool:
    return "." not in group or group in _BUILT_IN or group in _CLOSED_GROUPS
