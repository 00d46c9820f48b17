"""Two policies that hold the guards' own rules, and warn where a guard would refuse. They name every rule that fails.

They judge three things: whatever is written in a namespace in audit mode; a workload's pod template in any tenant's
namespace; and, in any namespace, a dry run that carries the settings to judge it by (see `proposing`).
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from platformkit.model import Manifest
from platformkit.model.kinds import POLICIES, POLICY_BINDINGS
from tenancy.api.names import CHECK_LABEL, ENFORCEMENT_LABEL, GROUP, OBJECT_NAME, TENANT_LABEL
from tenancy.guards import sharing
from tenancy.guards.policy import (
    SHARED,
    Guard,
    Rule,
    labelled,
    manifest,
    on,
    one_line,
    setting,
    used_variables,
    validation,
)
from tenancy.planning.workloads import QUEUE_LABEL

PODS = f"{OBJECT_NAME}-warn-pods"
OBJECTS = f"{OBJECT_NAME}-warn-objects"
JUDGED = "judged"
"""The last warning on a dry run with proposed settings. Without it, silence means nothing."""
_WARNING = re.compile(rf"ValidatingAdmissionPolicy '(?:{PODS}|{OBJECTS})' [^:]*: (?:\[([-a-z/]+)\] )?(.*)", re.DOTALL)

_POD_RESOURCES = ("pods", "pods/ephemeralcontainers")
_WORKLOADS = [
    on("", "podtemplates", "replicationcontrollers"),
    on("apps", "daemonsets", "deployments", "replicasets", "statefulsets"),
    on("batch", "cronjobs", "jobs"),
]


def _template(obj: str) -> str:
    return f"""(request.resource.resource == 'podtemplates' ? dyn({obj}).template
        : request.resource.resource == 'cronjobs' ? dyn({obj}).spec.jobTemplate.spec.template
        : dyn({obj}).spec.template)"""


_FIRST = {
    "proposed": f"""request.?dryRun.orValue(false) && request.operation != 'DELETE'
        && dyn(object).metadata.?labels[?'{CHECK_LABEL}'].hasValue()""",
    **sharing.REQUEST,
}
_PROPOSED = {
    "settings": f"dyn(variables.proposed ? dyn(object).metadata.?annotations.orValue({{}}) : {SHARED['settings']})",
    "tenant": f"""variables.proposed ? string(dyn(object).metadata.labels['{CHECK_LABEL}'])
        : namespaceObject.metadata.labels[?'{TENANT_LABEL}'].orValue('')""",
    "namespaceName": f"""variables.proposed ? string(dyn(object).metadata.annotations['{GROUP}/namespace'])
        : request.namespace""",
    # The admin who asks is exempt from some rules, and the tenant is not.
    "isAdmin": f"!variables.proposed && ({SHARED['isAdmin']})",
}
_IS_TEMPLATE = "request.resource.resource != 'pods'"
_AS_POD = {
    "requested": f"{_IS_TEMPLATE} ? 'pods' : {sharing.REQUEST['requested']}",
    "operation": f"{_IS_TEMPLATE} ? 'CREATE' : request.operation",
    "new": f"{_IS_TEMPLATE} ? {_template('object')} : dyn(object)",
    "creating": "variables.operation == 'CREATE'",
    "resource": "'pods'",
    "isTemplate": _IS_TEMPLATE,
    "isQueued": f"""request.resource.resource in ['jobs', 'cronjobs'] && (request.resource.resource == 'jobs'
        ? dyn(object) : dyn(object).spec.jobTemplate).?metadata.?labels[?'{QUEUE_LABEL}'].hasValue()""",
    "willBeFilledIn": f"""{setting("fill-in")} == 'true'
        && (variables.proposed || (variables.isTemplate && !variables.audit))""",
}
# Nobody reads what a controller is told about its copy of a template, and scaling changes no pod.
_NEW_TEMPLATE = f"""!({_IS_TEMPLATE}) || (request.operation == 'CREATE'
    ? !(request.resource.resource in ['replicasets', 'jobs'] && has(dyn(object).metadata.ownerReferences))
    : {_template("object")} != {_template("oldObject")})"""


def proposing(obj: Manifest, tenant: str, namespace: str, settings: Mapping[str, str]) -> Manifest:
    """`obj`, to be sent as a dry run anywhere, and judged as if it were in a `namespace` with these annotations."""
    metadata = obj.get("metadata", {})
    labels = (metadata.get("labels") or {}) | {CHECK_LABEL: tenant}
    annotations = (metadata.get("annotations") or {}) | dict(settings) | {f"{GROUP}/namespace": namespace}
    return obj | {"metadata": metadata | {"labels": labels, "annotations": annotations}}


def parse(warning: str) -> tuple[str, str] | None:
    """The rule, as GUARD/RULE, and its message; None for another's warning. A rule that broke has no name."""
    found = _WARNING.search(warning)
    return (found[1] or "", found[2]) if found else None


def manifests(guards: Sequence[Guard]) -> list[Manifest]:
    audited = [guard for guard in guards if any(rule.audited for rule in guard.rules)]
    others = [request for guard in audited for request in _requests(guard, for_pods=False)]
    pods = _policy(audited, [on("", *_POD_RESOURCES), *_WORKLOADS], _AS_POD, for_pods=True)
    pods["matchConditions"] = [{"name": "new-template", "expression": one_line(_NEW_TEMPLATE)}]
    unmarked = {"matchExpressions": [{"key": CHECK_LABEL, "operator": "DoesNotExist"}]}
    audit = {"namespaceSelector": {"matchLabels": {ENFORCEMENT_LABEL: "audit"}}, "objectSelector": unmarked}
    check = {"objectSelector": labelled(CHECK_LABEL)}
    enforced = labelled(TENANT_LABEL)
    enforced["matchExpressions"].append({"key": ENFORCEMENT_LABEL, "operator": "NotIn", "values": ["audit"]})
    templates = {"namespaceSelector": enforced, "objectSelector": unmarked, "resourceRules": _WORKLOADS}
    return [
        manifest(POLICIES, PODS, pods),
        *_bindings(PODS, audit=audit, check=check, templates=templates),
        manifest(POLICIES, OBJECTS, _policy(audited, others, {}, for_pods=False)),
        *_bindings(OBJECTS, audit=audit, check=check),
    ]


def _bindings(policy: str, **matches: Manifest) -> Iterator[Manifest]:
    for name, match in matches.items():
        spec = {"policyName": policy, "validationActions": ["Warn", "Audit"], "matchResources": match}
        yield manifest(POLICY_BINDINGS, f"{policy}-{name}", spec)


def _policy(guards: Sequence[Guard], requests: list[Manifest], shared: dict[str, str], *, for_pods: bool) -> Manifest:
    variables = _FIRST | SHARED | _PROPOSED | shared
    validations = []
    for guard in guards:
        if not (judged := _requests(guard, for_pods=for_pods)):
            continue
        own = sharing.renamed(guard, judged)
        variables |= own.variables
        for rule in (rule for rule in own.rules if rule.audited):
            twin = replace(rule, message=f"[{guard.name}/{rule.name}] {rule.message}")
            validations.append(validation(twin, sharing.skips(guard), *guard.lifts(rule)))
    validations.append(validation(Rule(JUDGED, "!variables.proposed", f"[{JUDGED}] every rule was tried")))
    return {
        "failurePolicy": "Fail",
        "matchConstraints": {"matchPolicy": "Equivalent", "resourceRules": requests},
        "validations": validations,
        "variables": used_variables(variables, str(validations)),
    }


def _requests(guard: Guard, *, for_pods: bool) -> list[Manifest]:
    return [
        request | {"resources": resources}
        for request in guard.requests
        if (resources := [name for name in request["resources"] if (name in _POD_RESOURCES) == for_pods])
    ]
