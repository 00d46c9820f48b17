"""The ValidatingAdmissionPolicy that one guard becomes, or several that share it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from platformkit.model import Manifest
from platformkit.model.kinds import POLICIES, POLICY_BINDINGS
from tenancy.guards import sharing
from tenancy.guards.policy import SHARED, Guard, Rule, manifest, on, used_variables, validation

IN_FORCE = "this guard is in force"


@dataclass(frozen=True, slots=True)
class Policy:
    """One policy and its binding. Its guards select the same namespaces and objects."""

    name: str
    guards: Sequence[Guard]

    @property
    def canary(self) -> str:
        """A namespace that this policy always refuses to create, which shows any caller that it is in force."""
        return self.name.replace("platformkit-", "platformkit-canary-")

    @property
    def revision(self) -> str:
        """In the canary's refusal, so that an upgrade can see the new rules take effect."""
        return hashlib.sha256(repr((self, SHARED)).encode()).hexdigest()[:8]

    def manifests(self) -> list[Manifest]:
        canary = on("", "namespaces", operations=["CREATE"], scope="Cluster") | {"resourceNames": [self.canary]}
        is_canary = f"request.resource.resource == 'namespaces' && request.?name.orValue('') == '{self.canary}'"
        # The server reports the first rule that fails, so the canary's comes first.
        validations = [validation(Rule("canary", f"!({is_canary})", f"{IN_FORCE}, at revision {self.revision}"))]
        variables = SHARED | sharing.REQUEST
        requests: list[Manifest] = []
        for guard in self.guards:
            requests += [request for request in guard.requests if request not in requests]
            skips = [sharing.skips(guard)] if guard.shares else []
            own = sharing.renamed(guard, guard.requests) if guard.shares else guard
            variables |= own.variables
            for rule in own.rules:
                exemptions = [*skips, *(["variables.audit"] if rule.audited else []), *guard.lifts(rule)]
                validations.append(validation(replace(rule, message=guard.mark + rule.message), *exemptions))
        policy = {
            "failurePolicy": "Fail",
            "matchConstraints": {
                "matchPolicy": "Equivalent",
                "namespaceSelector": self.guards[0].namespaces,
                "objectSelector": self.guards[0].objects,
                "resourceRules": [*requests, canary],
            },
            "validations": validations,
            "variables": used_variables(variables, str(validations)),
        }
        binding = {"policyName": self.name, "validationActions": ["Deny"]}
        return [manifest(POLICIES, self.name, policy), manifest(POLICY_BINDINGS, self.name, binding)]


def policies_of(guards: Sequence[Guard]) -> list[Policy]:
    names = dict.fromkeys(guard.policy_name for guard in guards)
    return [Policy(name, [guard for guard in guards if guard.policy_name == name]) for name in names]
