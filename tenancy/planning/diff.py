"""Whether a live object is as rendered, and the patch that makes it so. Others' labels and annotations are kept."""

import json
from typing import Any

from platformkit.model import Change, Manifest, parse_quantity
from platformkit.model.patch import merge_patch
from tenancy.api.names import (
    DELETE_MARK,
    EARLIER_ENTRIES_ANNOTATION,
    GITOPS_ANNOTATION,
    GROUP,
    LEDGER_ANNOTATION,
    STALLED_ANNOTATION,
)

# Of the Pod Security labels, only those that we render are ours: OpenShift sets `audit`, and puts it back if it goes.
_OUR_KEYS = f"{GROUP}/"
_NOT_OURS = (DELETE_MARK, GITOPS_ANNOTATION, EARLIER_ENTRIES_ANNOTATION, STALLED_ANNOTATION, f"{GROUP}/traceparent")
_NOT_CONTENT = ("apiVersion", "kind", "metadata", "status")
_QUANTITY_MAPS = ("hard", "default", "defaultRequest", "min", "max", "maxLimitRequestRatio")
_POLICY_DEFAULTS = {
    "matchPolicy": "Equivalent",
    "scope": "*",
    "failurePolicy": "Fail",
    "namespaceSelector": {},
    "objectSelector": {},
}
# What the server fills in, wherever in the object it stands.
_DEFAULTS: dict[str, Manifest] = {
    "ValidatingAdmissionPolicy": _POLICY_DEFAULTS,
    "ValidatingAdmissionPolicyBinding": _POLICY_DEFAULTS,
    "CustomResourceDefinition": {"conversion": {"strategy": "None"}},
    "ClusterRole": {"rules": []},
    "ClusterRoleBinding": {"subjects": []},
}


def differs(wanted: Manifest, live: Manifest) -> bool:
    return bool(patch_for(wanted, live))


def patch_for(wanted: Manifest, live: Manifest) -> Manifest:
    """A merge patch; empty if all is well. What others added to the content goes, as it could weaken isolation."""
    before = comparable(live, like=wanted)
    after = comparable(wanted, like=wanted)
    return {} if before == after or _normalized(before) == _normalized(after) else merge_patch(before, after)


def shown(change: Change) -> tuple[Manifest | None, Manifest | None]:
    """Both sides of a change as a diff should show them: only what we decide, without our bookkeeping."""

    def side(obj: Manifest | None) -> Manifest | None:
        if obj is None:
            return None
        part = comparable(obj, like=change.after or obj)
        part["metadata"]["annotations"].pop(LEDGER_ANNOTATION, None)
        present = {key: _without_nulls(value) for key, value in part["metadata"].items()}
        part["metadata"] = {key: value for key, value in present.items() if value}
        ordered: Manifest = json.loads(json.dumps(part, sort_keys=True))
        return ordered

    return side(change.before), side(change.after)


def _without_nulls(section: Any) -> Any:
    return {key: value for key, value in section.items() if value is not None} if isinstance(section, dict) else section


def comparable(obj: Manifest, *, like: Manifest) -> Manifest:
    """The part of `obj` that we decide, given that we render it as `like`."""
    ignored: tuple[str, ...] = _NOT_CONTENT
    if like["kind"] in ("Namespace", "ServiceAccount"):
        ignored = tuple(obj)
    elif "aggregationRule" in like:
        ignored += ("rules",)
    metadata = {}
    for section in ("labels", "annotations"):
        rendered = like["metadata"].get(section, {})
        metadata[section] = {
            key: value
            for key, value in obj["metadata"].get(section, {}).items()
            if key in rendered or (key.startswith(_OUR_KEYS) and key not in _NOT_OURS)
        }
    if owners := obj["metadata"].get("ownerReferences") if like["kind"] == "Namespace" else None:
        metadata["ownerReferences"] = owners  # never rendered: the namespace would be destroyed with its owner
    elif "ownerReferences" in like["metadata"]:
        metadata["ownerReferences"] = obj["metadata"].get("ownerReferences")
    return {"kind": like["kind"], "metadata": metadata} | {k: v for k, v in obj.items() if k not in ignored}


def _normalized(obj: Manifest) -> Any:
    """Without the server's defaults, and with quantities as numbers."""
    defaults = _DEFAULTS.get(obj["kind"], {})
    has_quantities = obj["kind"] in ("ResourceQuota", "LimitRange")

    def walk(node: Any, key: str = "") -> Any:
        if isinstance(node, list):
            return [walk(item) for item in node]
        if not isinstance(node, dict):
            return node
        if has_quantities and key in _QUANTITY_MAPS:
            return {name: parse_quantity(value) for name, value in node.items()}
        return {name: walk(value, name) for name, value in node.items() if value not in (None, defaults.get(name))}

    return walk(obj)
