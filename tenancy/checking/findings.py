"""What a check found, and the one patch that grants all that a Tenant can."""

import json
from collections.abc import Iterable
from dataclasses import field
from typing import Annotated, Literal

from pydantic import Field, field_serializer
from pydantic.dataclasses import dataclass

from platformkit.model import Manifest, parse_quantity
from platformkit.model.results import RESULT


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

    def __str__(self) -> str:
        return f"{self.object} in {self.namespace}: {self.message}"

    def remedy(self) -> list[str]:
        """The admin's side, in lines for people."""
        said = {"grant": self.grant and json.dumps(self.grant), "admin": self.admin_fix, "risk": self.risk}
        return [f"{heading}: {text}" for heading, text in said.items() if text]

    @field_serializer("grant")
    def _or_none(self, grant: Manifest) -> Manifest | None:
        return grant or None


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
        return list(dict.fromkeys([*one, *other]))
    if isinstance(one, int | str) and isinstance(other, int | str) and str(one)[0].isdigit():
        return max(one, other, key=parse_quantity)
    return other
