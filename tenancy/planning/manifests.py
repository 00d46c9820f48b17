"""The objects that each of a tenant's namespaces gets."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from platformkit.model import Manifest
from platformkit.model.kinds import (
    CLUSTER_ROLES,
    LIMIT_RANGES,
    NETWORK_POLICIES,
    READ_VERBS,
    ROLE_BINDINGS,
    ROLES,
    WELL_KNOWN,
    WRITE_VERBS,
)
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.kinds import rules_for
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import gpus_beyond, limits, settings
from tenancy.planning.grants import Bound, grants
from tenancy.planning.ledger import Entry
from tenancy.planning.membership import AccessRecord, Members, owners_annotation
from tenancy.planning.namespace_config import NamespaceConfig
from tenancy.planning.namespace_object import render_namespace_object
from tenancy.planning.network_policies import network_policies
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.own_objects import without_their_defaults
from tenancy.planning.ownership import managed_object
from tenancy.planning.quotas import render_quotas, suspension_quota
from tenancy.planning.summary import render_summary

_TOKEN_SECRET = "kubernetes.io/service-account-token"


def render(tenant: Tenant, platform: Platform | None = None) -> list[Manifest]:
    """The objects of the home namespace of a tenant that has no other, in the order that is safe to apply."""
    platform = platform or Platform.new("default")
    share = {key: value for key, value in platform.budget_of(tenant).items() if key != "namespaces"}
    config = NamespaceConfig(settings.in_namespace(tenant, tenant.entry(tenant.name)), platform, tenant.name)
    stored, observed = tenant.to_manifest(), ObservedTenant(tenant.name)
    granted = grants(stored, platform, observed, [tenant.name], datetime.now(UTC))
    bindings = granted.kinds_bindings(tenant.name) | granted.bindings(tenant.name)
    record = AccessRecord().updated(observed.members(stored, tenant.name).roles())
    objects = render_namespace(config, share, bindings, {tenant.name: Entry(share)}, record.annotations())
    return [*objects, render_summary(tenant, platform, [tenant.name])]


def render_namespace(
    config: NamespaceConfig,
    share: Amounts,
    bindings: Bound,
    ledger: dict[str, Entry] | None = None,
    records: Mapping[str, str | None] | None = None,
) -> list[Manifest]:
    """The Namespace, with any further `records`, its main quota, and then the rest. The home's has the `ledger`."""
    tenant = config.tenant.name
    annotations = {**owners_annotation(Members.of(config.tenant)), **(records or {})}
    annotations |= gpus_beyond.record(gpus_beyond.beyond(config, share))
    objects = quotas_of(config, share, ledger)
    if not config.is_audited:
        ours = limits.limit_range(config.tenant, config.platform, config.requests)
        defaults = without_their_defaults(ours, config.team_objects)
        objects.append(managed_object(LIMIT_RANGES, tenant, config.name, names.OBJECT_NAME, spec=defaults))
    for name, spec in network_policies(config).items():
        objects.append(managed_object(NETWORK_POLICIES, tenant, config.name, name, spec=spec))
    if config.tenant.spec.suspended:
        objects.append(suspension_quota(tenant, config.name))
    if kinds := config.tenant.spec.allow.kinds:
        for role, verbs in zip(names.KINDS_BINDINGS.values(), (READ_VERBS, WRITE_VERBS), strict=True):
            rules = rules_for(kinds, verbs)
            objects.append(managed_object(ROLES, tenant, config.name, cluster_role_name(role), rules=rules))
    objects += render_bindings(tenant, config.tenant.metadata.uid, config.name, bindings)
    return [render_namespace_object(config, annotations), *objects]


def quotas_of(config: NamespaceConfig, share: Amounts, ledger: dict[str, Entry] | None = None) -> list[Manifest]:
    """In audit mode it limits only our own kinds: a quota on CPU, however large, refuses a pod that requests none."""
    quotas = render_quotas(
        config.tenant, config.platform, config.name, share, ledger, gpus_beyond.beyond(config, share)
    )
    if config.requests != settings.STANDARD:  # for a member's `check`, which cannot read the namespace
        quotas[0]["metadata"].setdefault("annotations", {})[names.REQUESTS_ANNOTATION] = config.requests
    if not config.is_audited:
        return quotas
    hard = {key: count for key, count in quotas[0]["spec"]["hard"].items() if key.endswith(f".{names.GROUP}")}
    return [quotas[0] | {"spec": {"hard": hard}}]


def role_kind(binding: str) -> str:
    return ROLES.kind if binding in names.KINDS_BINDINGS else CLUSTER_ROLES.kind


def render_bindings(tenant: str, uid: str | None, namespace: str, bindings: Bound) -> list[Manifest]:
    """The Tenant owns these, and nothing else, so that Kubernetes itself ends the access when the Tenant is deleted."""
    rendered = []
    for name, (role, subjects) in bindings.items():
        reference = {"apiGroup": ROLE_BINDINGS.group, "kind": role_kind(name), "name": cluster_role_name(role)}
        members = [subject.to_manifest() for subject in subjects]
        binding = managed_object(ROLE_BINDINGS, tenant, namespace, name, roleRef=reference, subjects=members)
        if uid:
            kind = Tenant.resource_kind
            owner = {"apiVersion": kind.api_version, "kind": kind.kind, "name": tenant, "uid": uid}
            binding["metadata"]["ownerReferences"] = [owner]
        rendered.append(binding)
    return rendered


def render_copies(tenant: str, namespace: str, originals: Sequence[Manifest]) -> list[Manifest]:
    """The Secrets and ConfigMaps that the admin hands to every tenant namespace."""
    return [
        managed_object(
            WELL_KNOWN["v1", original["kind"]],
            tenant,
            namespace,
            original["metadata"]["name"],
            **{key: original[key] for key in ("type", "data", "binaryData") if original.get(key)},
        )
        for original in originals
        if not why_not_copied(original)
    ]


def why_not_copied(original: Manifest) -> str | None:
    if original.get("type") != _TOKEN_SECRET:
        return None
    name = f"{names.SYSTEM_NAMESPACE}/{original['metadata']['name']}"
    return f"Secret {name} is not copied, as it holds a service account's token; remove its label {names.COPY_LABEL}"
