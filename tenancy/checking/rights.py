"""Objects that a tenant may not make, and rights that its Roles and bindings may not hand out. Pure.

Kubernetes lets an owner grant only what the owner holds, so each is compared with an owner's rules.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from platformkit.model import Kind, Manifest
from platformkit.model.kinds import READ_VERBS, WRITE_VERBS, aggregation_label
from rbac import Access
from rbac.access import allows, spell_out
from tenancy.api.kinds import TenantKind, safe_kind
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import title_of
from tenancy.checking.team_bindings import RISK, as_grant

_IDLE = "none from cluster-scoped kinds: in a Role they open nothing, so the app still cannot list them"
_OWN_NAMESPACE = "developers can read their own Namespace, whose annotations name the taints of others' node pools"
_ADDRESS = "a tenant can publish any address for its Ingresses, and external-dns would point its hosts there"


@dataclass(frozen=True)
class Rights:
    owner: Sequence[Manifest]
    """The rules of an owner of the namespace."""
    cluster_scoped: Collection[str]
    """The cluster's kinds that have no namespace, as `nodes` or `storageclasses.storage.k8s.io`."""

    def may_make(self, kind: Kind) -> bool:
        return allows(self.owner, Access("create", kind.plural, kind.group))

    def kind_finding(self, obj: Manifest, kind: Kind) -> CheckFinding:
        where = (title_of(obj), obj["metadata"]["namespace"])
        message = f"a tenant may not make {kind}; leave it out"
        if entry := self._entry(Access("create", kind.plural, kind.group)):
            return CheckFinding("kind", *where, message, grant=as_grant([entry]), risk=RISK)
        return CheckFinding("kind", *where, message)

    def rule_findings(self, obj: Manifest, rules: Iterable[Manifest]) -> Iterator[CheckFinding]:
        """For a Role, or a binding to a role with these rules: what an admin can give, and the rest."""
        missing = [access for access in dict.fromkeys(spell_out(rules)) if not allows(self.owner, access)]
        entries = {access: entry for access in missing if (entry := self._entry(access))}
        risks = {access: risk for access in missing if (risk := self._risk(access))}
        where = (title_of(obj), obj["metadata"]["namespace"])
        if entries:
            parts = [access for access in entries if "/" in access.resource]
            grant = as_grant(list({str(entry): entry for entry in entries.values()}.values()))
            fix = _aggregate(parts) if parts else None
            yield CheckFinding("role-rights", *where, _take_out(entries), grant=grant, admin_fix=fix, risk=RISK)
        if risks:
            risk = "; ".join(dict.fromkeys(risks.values()))
            yield CheckFinding("role-rights", *where, _take_out(risks), admin_fix=_aggregate(risks), risk=risk)
        if rest := [access for access in missing if access not in entries and access not in risks]:
            yield CheckFinding("role-rights", *where, _take_out(rest))

    def _risk(self, access: Access) -> str | None:
        """Of a right that `kinds` cannot name, and that undoes no guard. None for any other right."""
        if access.verb in READ_VERBS and _resource(access) in self.cluster_scoped:
            return _OWN_NAMESPACE if _resource(access) == "namespaces" else _IDLE
        is_status = access.resource == "ingresses/status" and access.group in ("networking.k8s.io", "extensions")
        return _ADDRESS if is_status and access.verb in ("get", "update", "patch") else None

    def _entry(self, access: Access) -> TenantKind | None:
        """The entry of `allow.kinds` that would give an owner this right, if there can be one."""
        if "." in access.group and not access.group.endswith(".k8s.io"):  # an operator writes its own kinds' status
            access = replace(access, resource=access.resource.partition("/")[0])
        if access.verb not in (*READ_VERBS, *WRITE_VERBS) or _resource(access) in self.cluster_scoped:
            return None
        return safe_kind(access.group, access.resource)


def unknown_kind(obj: Manifest, served: Iterable[Kind]) -> CheckFinding:
    where = (title_of(obj), obj["metadata"]["namespace"])
    message = f"the cluster serves no {obj['kind']} in {obj['apiVersion']}"
    if meant := next((kind for kind in served if kind.kind.lower() == obj["kind"].lower()), None):
        advice = f"write apiVersion: {meant.api_version} and kind: {meant.kind}, and adapt the fields"
        return CheckFinding("unknown-kind", *where, f"{message}; {advice}")
    fix = "install its CRD, and add the kind to the Tenant's allow.kinds"
    return CheckFinding("unknown-kind", *where, f"{message}; check the spelling, or leave it out", admin_fix=fix)


def cluster_scoped(obj: Manifest) -> CheckFinding:
    message = "it is cluster-scoped, and a tenant makes objects only in its namespaces; leave it out"
    if obj["kind"] in ("ClusterRole", "ClusterRoleBinding"):
        message += f", or make it a {obj['kind'].removeprefix('Cluster')}: many charts have a namespaced mode"
    if obj["kind"] == "CustomResourceDefinition":
        message += ", with `helm install --skip-crds` or the chart's own value, even once an admin has applied it"
    fix = "review it, and apply it for the tenant"
    return CheckFinding("cluster-scoped", title_of(obj), "", message, admin_fix=fix, risk="it acts on every tenant")


def other_namespace(obj: Manifest, namespace: str) -> CheckFinding:
    named = obj["metadata"]["namespace"]
    advice = f"give `helm template` -n {namespace}" if named == "default" else "leave the object out"
    message = f"the namespace {named} is not this tenant's; take out metadata.namespace, or {advice}"
    return CheckFinding("other-namespace", title_of(obj), named, message)


def _resource(access: Access) -> str:
    return str(access).split(" ")[1]


def _aggregate(accesses: Iterable[Access]) -> str:
    """For developers, whose check cannot see what only owners hold. They can use any service account anyway."""
    rules = [
        {"apiGroups": [group], "resources": [one.resource for one in alike if one.group == group], "verbs": verbs}
        for verbs, alike in _by_verbs(accesses).items()
        for group in dict.fromkeys(one.group for one in alike)
    ]
    return f"put these rules in a ClusterRole labelled {aggregation_label('developer')}=true: {json.dumps(rules)}"


def _take_out(accesses: Iterable[Access]) -> str:
    rights = "; ".join(
        f"{', '.join(verbs)} on {', '.join(map(_resource, alike))}" for verbs, alike in _by_verbs(accesses).items()
    )
    return f"it grants what no owner holds, so take out: {rights}"


def _by_verbs(accesses: Iterable[Access]) -> dict[tuple[str, ...], list[Access]]:
    """For each set of verbs, one access to each resource that has just those."""
    by_resource: dict[str, list[Access]] = defaultdict(list)
    for access in accesses:
        by_resource[_resource(access)].append(access)
    found = defaultdict(list)
    for listed in by_resource.values():
        found[tuple(sorted({access.verb for access in listed}))].append(listed[0])
    return found
