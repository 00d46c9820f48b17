"""The least allowances under which all that a namespace holds would be admitted again."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from platformkit.errors import some
from platformkit.model import Manifest
from tenancy.api.allow import Allow
from tenancy.api.gpus import DEVICE_CLASS_RESOURCE
from tenancy.checking.findings import CheckFinding, merge_grants
from tenancy.checking.judge import Judge
from tenancy.checking.remedies import follows_its_claim, remedy
from tenancy.checking.survey import Survey
from tenancy.checking.workloads import Workload
from tenancy.importing.draft import Path
from tenancy.planning import workloads
from tenancy.planning.cost import Proposal, tier_of

_OF_ONE_NAMESPACE = ("lift", "domains", "counts")


@dataclass
class Allowances:
    grant: Manifest = field(default_factory=dict)
    """As a CheckFinding's."""
    granted_for: list[CheckFinding] = field(default_factory=list)

    def comments(self) -> dict[Path, list[str]]:
        """For each value that is granted, the objects that need it."""
        causes = defaultdict(list)
        for finding in self.granted_for:
            for path in _leaves(finding.grant):
                causes[path].append(finding)
        comments = {}
        for path, findings in causes.items():
            objects = some(dict.fromkeys(finding.object for finding in findings))
            comments[path] = [f"for {objects}"]
            if "lift" in path:  # its name does not say what to mend
                comments[path] += {
                    finding.rule: f"{finding.object}: {finding.message}" for finding in findings
                }.values()
        return comments


async def least_allowances(judge: Judge, found: Survey, propose: Callable[[Manifest], Proposal]) -> Allowances:
    """One grant can bring the next rule into play, so what had findings is judged again until nothing is added."""
    result = Allowances()
    pending = list(found.to_judge())
    while pending:
        proposal = propose(result.grant)
        judged = [(obj, await judge.findings_on_existing(obj, proposal)) for obj in pending]
        left = [
            _with_a_grant(finding, obj, proposal)
            for obj, findings in judged
            for finding in findings
            if finding.outcome != "warning"
        ]
        before = result.grant
        for finding in left:
            if finding.grant and _fits(merged := merge_grants([result.grant, finding.grant])):
                result.grant = merged
                result.granted_for.append(finding)
        if result.grant == before:
            break
        pending = [obj for obj, findings in judged if findings]
    return result


def _with_a_grant(finding: CheckFinding, obj: Manifest | Workload, proposal: Proposal) -> CheckFinding:
    """A check tells a GPU pod with no tier to name one. An import must admit it as it is."""
    if finding.grant or finding.outcome != "refused":
        return finding
    obj = obj.pod if isinstance(obj, Workload) else obj
    if follows_its_claim(finding.rule, obj, proposal):
        return finding
    if finding.rule == "gpus/tier":
        asked = workloads.requests_of(obj)
        resources = [name for name in asked if tier_of({"spec": {}}, name, proposal)]
        risk = "a GPU pod can land on any tier's nodes; the budget still limits their number"
        return replace(finding, grant={"allow": {"resources": resources}}, risk=risk)
    lift = remedy(finding.rule.partition("/")[0], obj, proposal)
    return replace(finding, grant=lift.grant, risk=lift.risk)


def _fits(grant: Manifest) -> bool:
    """Each of a Tenant's lists has a longest length."""
    try:
        Allow.model_validate(grant.get("allow", {}))
    except ValidationError:
        return False
    return True


def _leaves(value: object, path: Path = ()) -> Iterator[Path]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif isinstance(value, list):
        yield from ((*path, item) for item in value)
    else:
        yield path


def in_common(allowed: Sequence[Manifest]) -> Manifest:
    """What every namespace is allowed. On the tenant it gives nobody more, and lets a preview run what they run."""
    first, *others = allowed or [{}]
    common = {
        key: [item for item in value if all(item in other.get(key, ()) for other in others)]
        if isinstance(value, list)
        else value
        for key, value in first.items()
        if key not in _OF_ONE_NAMESPACE and (isinstance(value, list) or all(one.get(key) == value for one in others))
    }
    # A DeviceClass is limited only by a count, which a preview would not have.
    common["resources"] = [one for one in common.get("resources", ()) if not one.startswith(DEVICE_CLASS_RESOURCE)]
    return {key: value for key, value in common.items() if value != []}


def beyond(allow: Manifest, common: Manifest) -> Manifest:
    own = {
        key: [item for item in value if item not in common.get(key, ())] if isinstance(value, list) else value
        for key, value in allow.items()
        if isinstance(value, list) or key not in common
    }
    return {key: value for key, value in own.items() if value not in ([], {})}
