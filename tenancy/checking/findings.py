"""What a check found, and the one patch that grants all that a Tenant can."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, field_serializer
from pydantic.dataclasses import dataclass

from platformkit.errors import some
from platformkit.model import Manifest, parse_quantity
from platformkit.model.results import RESULT
from tenancy.api.budget import Amounts, Slice

_MOST_LISTED = 8


@dataclass(frozen=True, config=RESULT)
class CheckFinding:
    rule: str
    """A stable name, such as `placement/node-name`, `pod-security` or `budget/cpu`."""
    object: str
    """As `Kind/NAME`."""
    namespace: str
    message: str
    """What is wrong, and the fix on the tenant's side."""
    outcome: Literal["refused", "unknown", "warning"] = "refused"
    """Unknown could not be judged. A warning is refused nothing, such as traffic that would be cut off."""
    grant: Manifest = field(default_factory=dict)
    """The narrowest addition to the Tenant's spec that would admit it: `allow`, `budget`, or nothing."""
    admin_fix: str | None = None
    """What an admin can do that is no part of the Tenant."""
    risk: str | None = None
    """How the grant, or the admin's fix, weakens isolation."""
    is_workload: Annotated[bool, Field(exclude=True)] = False
    """Whether pods would not come back."""

    detail: Annotated[str, Field(exclude=True)] = ""
    """The end of the message, after a colon, where that is about this object alone."""

    @property
    def cause(self) -> str:
        return self.message.removesuffix(f": {self.detail}")

    def saying(self, cause: str, detail: str = "") -> Self:
        return replace(self, message=f"{cause}: {detail}" if detail else cause, detail=detail)

    def __str__(self) -> str:
        return f"{self.object} in {self.namespace}: {self.message}"

    def remedy(self) -> list[str]:
        """The admin's side, in lines for people."""
        said = {"grant": self.grant and json.dumps(self.grant), "admin": self.admin_fix, "risk": self.risk}
        return [f"{heading}: {text}" for heading, text in said.items() if text]

    @field_serializer("grant")
    def _or_none(self, grant: Manifest) -> Manifest | None:
        return grant or None


def by_cause(findings: Iterable[CheckFinding]) -> list[list[CheckFinding]]:
    """Refusals first, then what could not be judged, then warnings, those on traffic before the rest."""
    groups = defaultdict(list)
    for finding in sorted(findings, key=_rank):
        groups[finding.outcome, finding.rule, finding.cause].append(finding)
    return list(groups.values())


def _rank(finding: CheckFinding) -> tuple[int, bool, bool]:
    outcome = ("refused", "unknown", "warning").index(finding.outcome)
    return outcome, not finding.rule.startswith("traffic/"), finding.rule == "qos"


def lines_of(group: Sequence[CheckFinding]) -> list[str]:
    """For people: one cause, and then the objects that it holds for and the admin's side."""
    details = defaultdict(list)
    for finding in group:
        is_placed = finding.namespace and finding.object != f"Namespace/{finding.namespace}"
        details[finding.object + (f" in {finding.namespace}" if is_placed else "")].append(finding.detail)
    objects = [": ".join(filter(None, (name, some(dict.fromkeys(said), 2, "; ")))) for name, said in details.items()]
    if objects[_MOST_LISTED + 1 :]:
        objects[_MOST_LISTED:] = [f"and {len(objects) - _MOST_LISTED} more"]
    together = replace(
        group[0],
        grant=merge_grants(one.grant for one in group),
        admin_fix=some(dict.fromkeys(filter(None, (one.admin_fix for one in group))), 3, "; "),
        risk="; ".join(dict.fromkeys(filter(None, (one.risk for one in group)))),
    )
    return [f"{together.cause} [{together.rule}]", *objects, *together.remedy()]


def budget_grant(amounts: Amounts) -> Manifest:
    """Empty if no budget can be that large."""
    try:
        return {"budget": Slice.covering(amounts).to_manifest()}
    except ValidationError:
        return {}


def merge_grants(grants: Iterable[Manifest]) -> Manifest:
    """Lists are joined, and of two amounts the larger is kept."""
    merged: Manifest = {}
    for grant in grants:
        for key, value in grant.items():
            merged[key] = _merge(merged[key], value) if key in merged else value
    return merged


def _merge(one: object, other: object) -> object:
    if isinstance(one, dict) and isinstance(other, dict):
        return merge_grants([one, other])
    if isinstance(one, list) and isinstance(other, list):
        return [*one, *(item for item in other if item not in one)]
    if isinstance(one, int | str) and isinstance(other, int | str) and str(one)[0].isdigit():
        return max(one, other, key=parse_quantity)
    return other
