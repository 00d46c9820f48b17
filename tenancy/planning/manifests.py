"""The objects that each of a tenant's namespaces gets."""

from collections import Counter
from collections.abc import Sequence

from platformkit.model import Kind, Manifest
from platformkit.model.internal import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS, WELL_KNOWN
from rbac.internal import cluster_role_name
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, ZERO, Amounts, spell
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import limits, ownership, settings
from tenancy.planning.ledger import Entry, dump_ledger
from tenancy.planning.membership import AccessRecord, Members, owners_annotation
from tenancy.planning.network_policies import network_policies

UNLIMITED = 10**9
"""A quota that counts use and refuses nothing."""
_SUBNAMESPACES = 200  # requests, granted or waiting; the budget says how many are granted
_TOKEN_SECRET = "kubernetes.io/service-account-token"


def render(tenant: Tenant, platform: Platform | None = None) -> list[Manifest]:
    """The objects of a tenant that has no Subnamespace, in the order that is safe to apply."""
    platform = platform or Platform.new("default")
    share = {key: value for key, value in platform.budget_of(tenant).items() if key != "namespaces"}
    return render_namespace(tenant, platform, tenant.name, share, {tenant.name: Entry(share)})


def render_namespace(
    tenant: Tenant,
    platform: Platform,
    namespace: str,
    share: Amounts,
    ledger: dict[str, Entry] | None = None,
    record: AccessRecord | None = None,
) -> list[Manifest]:
    """The Namespace, its main quota, and then the rest. The home namespace's quota also carries the `ledger`."""
    members = Members.of(tenant)
    return [
        _namespace(tenant, platform, namespace, members, record or AccessRecord()),
        *render_quotas(tenant, platform, namespace, share, ledger),
        managed_object(
            LIMIT_RANGES, tenant.name, namespace, names.OBJECT_NAME, spec=limits.limit_range(tenant, platform)
        ),
        *(
            managed_object(NETWORK_POLICIES, tenant.name, namespace, name, spec=spec)
            for name, spec in network_policies(tenant, platform).items()
        ),
        *render_bindings(tenant.name, namespace, members),
    ]


def managed_object(kind: Kind, tenant: str, namespace: str, name: str, **content: object) -> Manifest:
    labels = {names.TENANT_LABEL: tenant, names.MANAGED_LABEL: "true"}
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **content}


def _namespace(tenant: Tenant, platform: Platform, name: str, members: Members, record: AccessRecord) -> Manifest:
    # No ownerReference: with one, losing the Tenant would destroy the namespace.
    labels = {names.TENANT_LABEL: tenant.name, names.MANAGED_LABEL: "true", **settings.labels(tenant, platform)}
    if name != tenant.name:
        labels[names.SUBNAMESPACE_LABEL] = name.removeprefix(ownership.subnamespace_prefix(tenant.name))
    if tenant.spec.suspended:
        labels[names.STATE_LABEL] = "suspended"
    annotations = {
        **owners_annotation(members),
        **record.updated(members.roles()).annotations(),
        **ownership.guard_settings(tenant.name),
        **settings.annotations(tenant, platform),
    }
    if tenant.metadata.uid:
        annotations[names.TENANT_UID_ANNOTATION] = tenant.metadata.uid
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {"apiVersion": NAMESPACES.api_version, "kind": NAMESPACES.kind, "metadata": metadata}


def render_quotas(
    tenant: Tenant, platform: Platform, namespace: str, share: Amounts, ledger: dict[str, Entry] | None = None
) -> list[Manifest]:
    """The main quota, then one for each GPU tier of the tenant's budget."""
    lifted = settings.lifted_guards(tenant, platform)
    budget = platform.budget_of(tenant)
    unlimited = ("nodePorts", "loadBalancers") if "traffic" in lifted else ()
    hard = {quota: spell(key, share.get(key, ZERO)) for key, quota in QUOTA_KEYS.items() if key not in unlimited}
    counts = {f"count/{kind.resource}.{kind.group}": kind.count for kind in platform.spec.kinds}
    counts = {f"count/subnamespaces.{names.GROUP}": _SUBNAMESPACES} | counts | limits.counts(tenant, platform)
    by_tier = []
    gpus = Counter[str]()
    for tier in platform.spec.gpu.tiers:
        # Only this spelling of the key is enforced. The main quota caps the sum, whatever class a pod names.
        key = f"requests.{tier.resource}"
        count = UNLIMITED if "gpu" in lifted else int(share.get(GPUS + tier.name, 0))
        gpus[key] = min(gpus[key] + count, UNLIMITED)
        if GPUS + tier.name in budget:
            name = names.gpu_class(tier.name)
            scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": [name]}]}
            spec = {"hard": {key: str(count)}, "scopeSelector": scope}
            by_tier.append(managed_object(QUOTAS, tenant.name, namespace, name, spec=spec))
    if tenant.spec.suspended:
        counts["pods"] = 0
    # The budget comes last, so that no count can stand in for it.
    hard = {key: str(count) for key, count in (counts | dict(gpus)).items()} | hard
    main = managed_object(QUOTAS, tenant.name, namespace, names.OBJECT_NAME, spec={"hard": hard})
    if ledger is not None and namespace == tenant.name:
        main["metadata"]["annotations"] = {names.LEDGER_ANNOTATION: dump_ledger(ledger)}
    return [main, *by_tier]


def render_bindings(tenant: str, namespace: str, members: Members) -> list[Manifest]:
    return [
        managed_object(
            ROLE_BINDINGS,
            tenant,
            namespace,
            names.binding_name(role),
            roleRef={"apiGroup": ROLE_BINDINGS.group, "kind": "ClusterRole", "name": cluster_role_name(role)},
            subjects=[subject.to_manifest() for subject in subjects],
        )
        for role, subjects in members.bound().items()
    ]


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
