"""Capsule's Tenants, as teams."""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from platformkit.client import Client
from platformkit.model import Kind, Manifest
from platformkit.model.metadata import label
from rbac import Subject
from tenancy.importing.draft import Team
from tenancy.importing.snapshot import list_if_served
from tenancy.reconcile.capsule import CAPSULE_TENANTS

TOOL = "Capsule"
WARNINGS = [
    "Adopting ends Capsule's enforcement: it takes the ownerReference off each namespace. Where an entry has "
    "`enforcement: audit`, nothing is refused in its place. `tenant release` does not put the ownerReference back.",
    "Before you apply this, stop Capsule's controller and remove its webhook configurations, which refuse that change.",
    "Keep Capsule's Tenants and CRDs for now. Deleting a Tenant deletes the RoleBindings, quotas, LimitRanges and "
    "NetworkPolicies that it made, and every namespace that it still owns, unless you pass --cascade=orphan. "
    "Even then, Capsule deletes those of its namespaces that were not adopted.",
]

_GROUP = CAPSULE_TENANTS.group
_REPLICATIONS = Kind(f"{_GROUP}/v1beta2", "TenantResource", "tenantresources")
_TENANT_NAME = re.compile(r"\{\{\s*tenant\.name\s*\}\}")
_OWNER_ROLES = ("admin", "capsule-namespace-deleter")
_DEFAULTS = {
    "permissions.allowOwnerPromotion": True,
    "ingressOptions.hostnameCollisionScope": "Disabled",
    "serviceOptions.allowedServices": {"externalName": True, "loadBalancer": True, "nodePort": True},
}
_WHERE_A_RULE_HOLDS = {"namespaceSelector", "audience"}
_COPIES = "the copies in each namespace stay, and a new namespace gets none"
_NEAREST = {
    "storageClasses": "only the classes in use are allowed; add others to allow.storageClasses",
    "priorityClasses": "only the classes in use are allowed; add others to allow.priorityClasses",
    "ingressOptions.allowedHostnames": "only the hosts in use are allowed; add others to allow.domains",
    "containerRegistries": "allow.registries takes names, and no patterns",
    "serviceOptions.allowedServices": "budget.nodePorts and budget.loadBalancers decide",
    "cordoned": "the nearest is `platformkit tenant suspend`, which also stops new pods",
    "preventDeletion": "`tenant delete` keeps an adopted namespace unless it is named",
    "permissions.matchOwners": "those who match now are members, and no later one is",
    "limitRanges": _COPIES,
    "networkPolicies": _COPIES,
}


async def read(client: Client, namespaces: Mapping[str, Manifest]) -> list[Team]:
    """Raises NotFound if Capsule is not installed."""
    found = teams(await client.list(CAPSULE_TENANTS), namespaces)
    replications = await list_if_served(client, _REPLICATIONS)
    for team in found:
        team.no_equal += [
            f"TenantResource/{one['metadata']['name']} in {one['metadata']['namespace']}: nothing renews its copies"
            for one in replications
            if one["metadata"]["namespace"] in team.namespaces
        ]
    return found


def manages(namespace: Manifest) -> bool:
    return bool(_owner(namespace) or label(namespace, f"{_GROUP}/tenant"))


def teams(tenants: list[Manifest], namespaces: Mapping[str, Manifest]) -> list[Team]:
    in_status = {name: tenant["metadata"]["name"] for tenant in tenants for name in _namespaces_in_status(tenant)}
    held = defaultdict(list)
    for name, namespace in namespaces.items():
        held[_owner(namespace) or in_status.get(name) or label(namespace, f"{_GROUP}/tenant")].append(name)
    return [_team(tenant, held[tenant["metadata"]["name"]]) for tenant in tenants]


def _namespaces_in_status(tenant: Manifest) -> list[str]:
    status = tenant.get("status") or {}
    return [*(status.get("namespaces") or ()), *(space["name"] for space in status.get("spaces") or ())]


def _owner(namespace: Manifest) -> str | None:
    owners = namespace["metadata"].get("ownerReferences", ())
    return next((one["name"] for one in owners if one["apiVersion"].startswith(f"{_GROUP}/")), None)


def _team(tenant: Manifest, namespaces: list[str]) -> Team:
    """Each field that has an equal is taken out of the spec, so that whatever is left gets listed."""
    name = tenant["metadata"]["name"]
    spec = copy.deepcopy(tenant.get("spec") or {})
    team = Team(name, namespaces, f"Capsule's Tenant {name}")
    team.losses.append("Capsule's owners: `kubectl create namespace`; here it is `platformkit namespace create`")
    # The status adds the owners that TenantOwner objects name.
    for owner in (*spec.pop("owners", ()), *((tenant.get("status") or {}).get("owners") or ())):
        subject = Subject("Group" if owner["kind"] == "Group" else "User", owner["name"]).canonical
        team.bindings += [(subject, role) for role in owner.get("clusterRoles", _OWNER_ROLES)]
        if owner.get("proxySettings"):
            team.no_equal.append(f"proxySettings of {subject}: no member may read or change cluster-scoped objects")
    # A rule with no selector holds in every namespace.
    rules = spec.pop("rules", [])
    general = [rule for rule in rules if not rule.get("namespaceSelector")]
    by_rules = [binding for rule in general for binding in rule.get("permissions", {}).pop("bindings", ())]
    for binding in (*spec.pop("additionalRoleBindings", ()), *by_rules):
        # An account with no namespace is each namespace's own, and so a workload.
        named = (one for one in binding["subjects"] if one["kind"] != "ServiceAccount" or one.get("namespace"))
        team.bindings += [(Subject.from_manifest(one), binding["clusterRoleName"]) for one in named]

    quotas = spec.pop("resourceQuotas", {})
    (team.quotas if quotas.get("scope") == "Namespace" else team.shared_quotas).extend(quotas.get("items", ()))
    team.shared_quotas += [quota for rule in general for quota in rule.pop("quota", ())]
    team.copied_quota_labels = (f"{_GROUP}/resource-quota", "projectcapsule.dev/global-resource-quota")
    for index, rule in enumerate(rules):
        spec |= {f"rules[{index}].{key}": rule[key] for key in sorted(rule.keys() - _WHERE_A_RULE_HOLDS)}

    options = spec.get("namespaceOptions", {})
    team.namespace_limit = options.pop("quota", 0)
    for metadata in (options.pop("additionalMetadata", {}), *options.get("additionalMetadataList", ())):
        if not metadata.get("namespaceSelector"):
            for part in ("labels", "annotations"):
                for pair in metadata.pop(part, {}).items():
                    key, value = (_TENANT_NAME.sub(name, text) for text in pair)
                    if "{{" in key or "{{" in value:
                        said = f"{key} = {value}, among the {part} of all namespaces, is a template"
                        team.no_equal.append(f"{said}: each keeps what it has, and a new one gets none")
                    else:
                        team.metadata.setdefault(part, {})[key] = value

    registries = spec.get("containerRegistries", {})
    if registries.get("allowed") and not registries.get("allowedRegex"):
        team.allow["registries"] = registries.pop("allowed")
    if spec.get("imagePullPolicies") == ["Always"]:
        team.allow["alwaysPull"] = bool(spec.pop("imagePullPolicies"))

    for path, value in _fields(spec):
        nearest = _NEAREST.get(path) or _NEAREST.get(path.partition(".")[0])
        team.no_equal.append(f"spec.{path} = {_short(value)}" + (f": {nearest}" if nearest else ""))
    annotations = tenant["metadata"].get("annotations", {})
    team.no_equal += [
        f"the annotation {key} = {value}: the nearest is allow.counts, which is for each namespace"
        for key, value in annotations.items()
        if key.startswith(f"quota.resources.{_GROUP}/")
    ]
    return team


def _fields(spec: Manifest) -> Iterator[tuple[str, Any]]:
    """Those that say something, two levels deep."""
    for key, value in spec.items():
        parts = {f"{key}.{inner}": part for inner, part in value.items()} if isinstance(value, dict) else {key: value}
        for path, part in parts.items():
            said = [item for item in part if item] if isinstance(part, list) else part
            if said and said != _DEFAULTS.get(path) and not path.endswith("].enforce.action"):
                yield path, said


def _short(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else f"{text[:200]}..."
