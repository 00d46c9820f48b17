"""What the directory keeps of each object. A tenant can make any of its own 1.5 MB."""

import orjson

from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label
from rbac.roles import ROLES
from tenancy.api import names

_ROLE_OF = {f"platformkit:{role}": role for role in ROLES}
_SUBJECT_BYTES = 8192
_LABELS = (
    names.TENANT_LABEL,
    names.STATE_LABEL,
    names.LISTED_LABEL,
    names.ENFORCEMENT_LABEL,
    names.RELEASING_LABEL,
    names.MANAGED_LABEL,
)
_ANNOTATIONS = (
    *(names.EXPIRES_ANNOTATION, names.LEDGER_ANNOTATION, names.REQUESTS_ANNOTATION),
    *(names.OWNERS_ANNOTATION, names.TENANT_UID_ANNOTATION),
)


def _role_of(binding: Manifest) -> str | None:
    """Which of the shared roles a RoleBinding grants, if any."""
    return _ROLE_OF.get(binding["roleRef"]["name"]) if binding["roleRef"]["kind"] == "ClusterRole" else None


def trim_binding(binding: Manifest) -> Manifest:
    """All subjects of the platform's own bindings, which the guards protect, and the first of a tenant's."""
    if (role := _role_of(binding)) is None:
        return _identity(binding)
    subjects = binding.get("subjects") or []
    if not label(binding, names.MANAGED_LABEL):
        room = _SUBJECT_BYTES
        subjects = [subject for subject in subjects if (room := room - len(orjson.dumps(subject))) >= 0]
    return _identity(binding) | {"role": role, "subjects": subjects}


def trim_metadata(obj: Manifest) -> Manifest:
    trimmed = _identity(obj)
    trimmed["metadata"]["labels"] = {key: value for key in _LABELS if (value := label(obj, key))}
    trimmed["metadata"]["annotations"] = {key: value for key in _ANNOTATIONS if (value := annotation(obj, key))}
    return trimmed


def trim_quota(quota: Manifest) -> Manifest:
    return trim_metadata(quota) | {"spec": quota.get("spec", {}), "status": quota.get("status", {})}


def trim_tenant(tenant: Manifest) -> Manifest:
    return tenant | {"metadata": {key: tenant["metadata"][key] for key in ("name", "uid", "creationTimestamp")}}


def _identity(obj: Manifest) -> Manifest:
    metadata = obj["metadata"]
    kept = {key: metadata[key] for key in ("name", "namespace", "uid", "deletionTimestamp") if key in metadata}
    return {"kind": obj["kind"], "metadata": kept}
