"""The policy that keeps off-boarded members out of every RoleBinding in a tenant's namespace, whoever writes it.

Their names are in the policy itself: as a setting, the list would have to be written to every namespace.
"""

import json
from collections.abc import Sequence

from platformkit.model import Manifest
from platformkit.model.kinds import POLICIES, POLICY_BINDINGS, ROLE_BINDINGS
from rbac import Subject
from tenancy.api import names
from tenancy.guards.policy import SHARED, Rule, labelled, manifest, on, used_variables, validation

_NAMES_IN_A_RULE = 150  # an expression has at most 100,000 characters
_ADDED = """variables.new.?subjects.orValue([])
    .filter(s, variables.creating || !(s in variables.old.?subjects.orValue([])))
    .map(s, s.kind == 'Group' ? 'group:' + s.name : s.kind == 'User' ? s.name : 'system:serviceaccount:'
    + (s.?namespace.orValue('') == '' ? request.namespace : s.namespace) + ':' + s.name)"""


def manifests(members: Sequence[Subject]) -> list[Manifest]:
    spelt = sorted(str(one) if one.kind == "Group" else one.user for one in members)
    validations = []
    for start in range(0, len(spelt), _NAMES_IN_A_RULE):
        # A JSON string of printable characters is a CEL string of the same text.
        listed = json.dumps(spelt[start : start + _NAMES_IN_A_RULE], ensure_ascii=False)
        named = f"variables.added.filter(name, name in {listed})"
        message = "this member is off-boarded, and cannot be bound until an admin runs platformkit member readmit"
        validations.append(validation(Rule("off-boarded", f"size({named}) == 0", message, f"' ' + {named}[0]")))
    policy = {
        "failurePolicy": "Fail",
        "matchConstraints": {
            "namespaceSelector": labelled(names.TENANT_LABEL),
            "resourceRules": [on(ROLE_BINDINGS.group, ROLE_BINDINGS.plural)],
        },
        "validations": validations,
        "variables": used_variables(SHARED | {"added": _ADDED}, "variables.added"),
    }
    binding = {"policyName": names.OFF_BOARDED, "validationActions": ["Deny"]}
    found = [manifest(POLICIES, names.OFF_BOARDED, policy), manifest(POLICY_BINDINGS, names.OFF_BOARDED, binding)]
    for obj in found:
        obj["metadata"]["labels"][names.COMPONENT_LABEL] = "off-boarding"
    return found
