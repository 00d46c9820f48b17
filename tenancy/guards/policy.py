"""A guard as data, and the CEL that guards have in common.

The CEL is fixed text. A tenant's settings reach it as annotations of the namespace, so they stay data, the number of
policies does not grow with tenants, and no policy depends on a parameter object. It uses only what Kubernetes 1.30
compiles: no `cidr()`, no `cel.bind`, no two-variable comprehensions.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from platformkit.model import Kind, Manifest
from tenancy.api.allow import Lift
from tenancy.api.names import ENFORCEMENT_LABEL, MANAGED_LABEL, SEPARATOR, TENANT_LABEL

WORKLOADS = "workloads"
"""The policy of all guards that look at pods. The server converts a request anew for each policy that matches it,
which costs more than their rules do."""


def setting(name: str, otherwise: object = "") -> str:
    """CEL for one of the annotations that `planning.settings.annotations` writes."""
    return f"variables.settings[?'platformkit.io/{name}'].orValue('{otherwise}')"


def settings(name: str) -> str:
    """CEL for a setting that is a list."""
    return f"{setting(name)}.split(',').filter(item, item != '')"


def may(verb: str, resource: str, group: str = "") -> str:
    """CEL: the caller holds this right across the cluster, as no tenant does. At most two fit in one expression."""
    resource, _, subresource = resource.partition("/")
    narrowed = f".subresource('{subresource}')" if subresource else ""
    return f"authorizer.group('{group}').resource('{resource}'){narrowed}.check('{verb}').allowed()"


def duty(verb: str, resource: str, group: str = "") -> str:
    """CEL: the caller is a controller with this job. One who may do anything, as GitOps tools may, is not."""
    return f"{may(verb, resource, group)} && (variables.controlPlane || !{may('*', '*', '*')})"


def own(namespace: str) -> str:
    """CEL: the namespace of this name is the tenant's."""
    return f"""variables.ownNamespaces.exists(pattern, pattern.endsWith('*')
        ? {namespace}.startsWith(pattern.replace('*', '')) : {namespace} == pattern)"""


def defaulted(name: str) -> str:
    """CEL: the server filled in this field of the spec. It records who set what before it adds such defaults."""
    return f"""variables.writers.exists(w, 'f:spec' in w.fieldsV1)
        && !variables.writers.exists(w, w.fieldsV1[?'f:spec'][?'f:{name}'].hasValue())"""


def confined(holds: str) -> str:
    """CEL: by its node selector or required node affinity, a pod runs only where a label's `key` and `value` hold."""
    return f"""(variables.new.spec.?nodeSelector.orValue({{}}).exists(key,
        [variables.new.spec.nodeSelector[key]].all(value, {holds}))
        || (size(variables.nodeTerms) > 0 && variables.nodeTerms.all(term, term.exists(e, e.operator == 'In'
        && [e.key].all(key, e.values.all(value, {holds}))))))"""


def leaves_open(key: str, value: str) -> str:
    """CEL: neither a pod's node selector nor its required node affinity rules out this value of a label."""
    return f"""(variables.new.spec.?nodeSelector[?{key}].orValue({value}) == {value}
        && (size(variables.nodeTerms) == 0 || variables.nodeTerms.exists(term, term.all(e, e.key != {key}
        || e.operator == 'Exists' || e.operator == ({value} in e.?values.orValue([]) ? 'In' : 'NotIn')))))"""


def changed(path: str) -> str:
    """CEL: the object is new, or this field is. What predates a guard can still be labelled, finished and deleted."""
    optional = path.replace(".", ".?")
    return f"(variables.creating || variables.new.?{optional} != variables.old.?{optional})"


def on(
    group: str, *resources: str, operations: Sequence[str] = ("CREATE", "UPDATE"), scope: str = "Namespaced"
) -> Manifest:
    """Requests that a guard looks at."""
    return {
        "apiGroups": [group],
        "apiVersions": ["*"],
        "resources": list(resources),
        "operations": list(operations),
        "scope": scope,
    }


def labelled(key: str) -> Manifest:
    return {"matchExpressions": [{"key": key, "operator": "Exists"}]}


_ACCOUNTS = ("endpoint", "endpointslice", "endpointslicemirroring", "daemon-set")
_CONTROLLERS = [
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:persistent-volume-binder",
    *(f"system:serviceaccount:kube-system:{name}-controller" for name in _ACCOUNTS),
]

# A policy gets those that it uses. Each may use those before it.
SHARED = {
    "new": "dyn(object)",
    "old": "dyn(oldObject)",
    "creating": "request.operation == 'CREATE'",
    "resource": "request.resource.resource",
    "namespaceName": "request.namespace",
    "settings": "namespaceObject.metadata.?annotations.orValue({})",
    "audit": f"namespaceObject.metadata.labels[?'{ENFORCEMENT_LABEL}'].orValue('') == 'audit'",
    "isTemplate": "false",
    # Only a warning may count on that. A guard sees the pod as it was filled in.
    "willBeFilledIn": "false",
    # The same: Kueue adds a node selector to a Job as it lets it start.
    "isQueued": "false",
    "writers": "variables.new.metadata.?managedFields.orValue([])",
    "tenant": f"namespaceObject.metadata.labels['{TENANT_LABEL}']",
    # Until `install` has brought a namespace of release 0.1.0 up to date, it lacks this setting.
    "ownNamespaces": f"""({setting("namespaces")} != '' ? {setting("namespaces")}
        : variables.tenant + ',' + variables.tenant + '{SEPARATOR}*').split(',')""",
    "lifted": settings("lifted"),
    "isAdmin": f"{may('patch', 'namespaces')} || {may('update', 'namespaces')}",
    "node": "'system:nodes' in request.userInfo.?groups.orValue([])",
    "isAccount": "request.userInfo.username.startsWith('system:serviceaccount:')",
    "controlPlane": f"request.userInfo.username in {_CONTROLLERS}",
    "containers": """variables.new.spec.containers + variables.new.spec.?initContainers.orValue([])
        + variables.new.spec.?ephemeralContainers.orValue([])""",
    "oldContainers": """variables.creating ? [] : variables.old.spec.containers
        + variables.old.spec.?initContainers.orValue([]) + variables.old.spec.?ephemeralContainers.orValue([])""",
    "nodeTerms": """variables.new.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution
        .?nodeSelectorTerms.orValue([]).map(term, term.?matchExpressions.orValue([]))""",
    "oldTolerations": "variables.creating ? [] : variables.old.spec.?tolerations.orValue([])",
    "addedTolerations": f"""!{changed("spec.tolerations")} ? []
        : variables.new.spec.?tolerations.orValue([]).filter(t, !(t in variables.oldTolerations))""",
}


@dataclass(frozen=True, slots=True)
class Rule:
    """One thing that must be true of a request."""

    name: str
    holds: str
    message: str
    """What is wrong, and what to do instead."""
    detail: str = ""
    """CEL for text that follows the message."""
    liftable: bool = True
    """False if it holds even for a tenant for whom the guard is lifted."""
    audited: bool = True
    """False if it refuses in audit mode too, as it protects the platform's own objects or takes access away."""


@dataclass(frozen=True, slots=True)
class Guard:
    """Rules on some requests, which one lift turns off."""

    name: str
    lift: Lift | None
    refuses: str
    """For the manual."""
    requests: Sequence[Manifest]
    rules: Sequence[Rule]
    variables: Mapping[str, str] = field(default_factory=dict)
    namespaces: Manifest = field(default_factory=lambda: labelled(TENANT_LABEL))
    objects: Manifest = field(default_factory=dict)
    shares: str = ""
    """The name of the policy that it shares with other guards, if it has none of its own."""

    @property
    def policy_name(self) -> str:
        return f"platformkit-{self.shares or self.name}"

    @property
    def mark(self) -> str:
        """What its refusals start with, where the policy's name does not tell the guard."""
        return f"[{self.name}] " if self.shares else ""

    def lifts(self, rule: Rule) -> list[str]:
        """CEL for the lift that turns this rule off, if one does."""
        return [f"'{self.lift}' in variables.lifted"] if self.lift and rule.liftable else []


def manifest(kind: Kind, name: str, spec: Manifest) -> Manifest:
    metadata = {"name": name, "labels": {MANAGED_LABEL: "true"}}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}


def validation(rule: Rule, *exemptions: str) -> Manifest:
    holds = " || ".join([*exemptions, f"({rule.holds})"]) if exemptions else rule.holds
    found = {"expression": one_line(holds), "message": rule.message, "reason": "Forbidden"}
    if rule.detail:
        found["messageExpression"] = one_line(f"{rule.message!r} + {rule.detail}")
    return found


def used_variables(variables: Mapping[str, str], text: str) -> list[Manifest]:
    used: list[Manifest] = []
    for name, expression in reversed(list(variables.items())):
        if re.search(rf"variables\.{name}\b", text):
            used.insert(0, {"name": name, "expression": one_line(expression)})
            text += f" {expression}"
    return used


def one_line(expression: str) -> str:
    return re.sub(r"\s*\n\s*", " ", expression.strip())


# Only these are judged, so an object with an annotation that predates a guard can still get other annotations.
ADDED = {
    "annotations": "variables.new.metadata.?annotations.orValue({})",
    "addedAnnotations": """variables.annotations.filter(key, variables.creating
        || variables.old.metadata.?annotations[?key] != optional.of(variables.annotations[key]))""",
}
"""Variables for a guard: the object's annotations, and the keys that this request adds or changes."""


def none_added(pattern: str) -> str:
    """CEL: the request adds or changes no annotation whose key matches. The guard needs the variables `ADDED`."""
    return f"variables.addedAnnotations.all(key, !key.matches('{pattern}'))"
