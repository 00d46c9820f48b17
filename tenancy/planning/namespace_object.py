"""The Namespace object itself: its labels and annotations, and the record of those that ours replaced."""

import json
from collections.abc import Mapping

from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import annotation
from tenancy.api import names
from tenancy.planning import ownership, settings
from tenancy.planning.hosts import host_setting
from tenancy.planning.namespace_config import NamespaceConfig, entry_annotation

_POD_SECURITY = "pod-security.kubernetes.io/"
_SECTIONS = ("labels", "annotations")
Metadata = dict[str, dict[str, str | None]]
"""Labels and annotations. None stands for a key that is absent, or is to be taken off."""


def render_namespace_object(config: NamespaceConfig, records: Mapping[str, str | None]) -> Manifest:
    """`records` are further annotations of ours. It has no ownerReference, or losing the Tenant would destroy it."""
    given = config.tenant.spec.namespace_metadata
    extra = {"labels": given.labels if given else {}, "annotations": given.annotations if given else {}}
    kept = {key: value for key, value in records.items() if value is not None}
    metadata: Metadata = {
        "labels": {**extra["labels"], **_labels(config)},
        "annotations": {**extra["annotations"], **kept, **_annotations(config)},
    }
    before = replaced(config.live) if config.live else {section: {} for section in _SECTIONS}
    record: Metadata = {}
    for section, wanted in metadata.items():
        found = (config.live or {"metadata": {}})["metadata"].get(section, {}) | before[section]
        borrowed = extra[section] if config.origin != "adopted" else [key for key in wanted if not _is_ours(key)]
        record[section] = {key: found.get(key) for key in borrowed}
        metadata[section] = before[section] | wanted  # what we no longer set goes back to what it was
    if config.live and annotation(config.live, ownership.HNC_PARENT):
        metadata["annotations"][ownership.HNC_PARENT] = None
    if any(record.values()):
        metadata["annotations"][names.REPLACED_ANNOTATION] = json.dumps(record, sort_keys=True, separators=(",", ":"))
    return {
        "apiVersion": NAMESPACES.api_version,
        "kind": NAMESPACES.kind,
        "metadata": {"name": config.name, **metadata},
    }


def replaced(namespace: Manifest) -> Metadata:
    """What others' keys held before we set them."""
    try:
        record = json.loads(annotation(namespace, names.REPLACED_ANNOTATION) or "{}")
        # Whoever had the namespace before could have written this, so it is not believed about our own keys.
        return {part: {key: old for key, old in record[part].items() if not _is_ours(key)} for part in _SECTIONS}
    except (ValueError, TypeError, KeyError, AttributeError):
        return {section: {} for section in _SECTIONS}


def as_it_was(namespace: Manifest) -> Metadata:
    """The patch that takes our keys off, and puts back what we replaced. One that we made keeps its Pod Security."""
    before = replaced(namespace)
    ours = {section: filter(_is_ours, namespace["metadata"].get(section, {})) for section in _SECTIONS}
    return {section: dict.fromkeys(ours[section]) | before[section] for section in _SECTIONS}


def _is_ours(key: str) -> bool:
    return key.startswith((f"{names.GROUP}/", f"events.{names.GROUP}/"))


def _labels(config: NamespaceConfig) -> dict[str, str]:
    tenant = config.tenant
    labels = {names.TENANT_LABEL: tenant.name, names.MANAGED_LABEL: "true"}
    security = settings.labels(tenant, config.platform)
    if config.is_audited:
        labels[names.ENFORCEMENT_LABEL] = "audit"
        for mode in ("warn", "audit"):
            labels[_POD_SECURITY + mode] = security[f"{_POD_SECURITY}enforce"]
            labels[f"{_POD_SECURITY}{mode}-version"] = "latest"
    else:
        labels |= security
    if ownership.is_listed(tenant.name, config.name):
        labels[names.LISTED_LABEL] = config.name
    elif config.name != tenant.name:
        labels[names.SUBNAMESPACE_LABEL] = config.name.removeprefix(ownership.subnamespace_prefix(tenant.name))
    if tenant.spec.suspended:
        labels[names.STATE_LABEL] = "suspended"
    return labels


def _annotations(config: NamespaceConfig) -> dict[str, str]:
    tenant = config.tenant
    is_listed = ownership.is_listed(tenant.name, config.name)
    annotations = ownership.guard_settings(tenant.name, [config.name, *config.held])
    annotations |= settings.annotations(tenant, config.platform, config.name, config.requests)
    annotations |= host_setting(config.name, config.platform)
    if config.earlier_policies is not None:
        annotations[names.EARLIER_POLICIES_ANNOTATION] = config.earlier_policies
    if config.are_services_watched and settings.may_expose(tenant, config.platform):
        annotations[names.SERVICES_WATCHED_ANNOTATION] = "true"
    if tenant.metadata.uid:
        annotations[names.TENANT_UID_ANNOTATION] = tenant.metadata.uid
    if is_listed or config.origin != "created":
        annotations[names.ORIGIN_ANNOTATION] = config.origin
    if is_listed and config.entry:
        annotations[names.ENTRY_ANNOTATION] = entry_annotation(config.entry)
    return annotations
