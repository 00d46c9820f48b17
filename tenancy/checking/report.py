"""The result of a check: the findings, sorted by who can mend them, and the patch for the Tenant."""

from operator import not_
from typing import Literal

from pydantic import Field, computed_field

from platformkit.model import Manifest
from platformkit.model.results import Result, exit_code_of
from tenancy.checking.findings import CheckFinding
from tenancy.verification.junit import Case, Tag, to_xml

_FILE_BLIND_SPOTS = (
    "whether an image exists, and whether it runs as root: under `restricted`, such a pod is admitted and never starts",
    "whether nodes have room, a named node port is in range, and the storage classes, ConfigMaps and Secrets exist",
    "what `helm template` leaves out without --include-crds, and without --is-upgrade --dry-run=server for an upgrade",
    "what an application or operator makes once it runs, and what else uses the budget meanwhile",
    "what the cluster's own admission rules say of an object that is refused, or that you may not send",
)
TENANT_BLIND_SPOTS = (
    "whether an image runs as root: under `restricted`, such a pod is admitted and never starts",
    "what is not there now: the next release, Helm's hooks, and the pods that an application or operator makes later",
    "which connections pods really make: warnings on traffic come from Services, routes and NetworkPolicies alone",
    "whether an owner could make its Roles, and objects of other projects' kinds, again; `check -f` tells",
)
_TAGS: dict[str, Tag] = {"refused": "failure", "unknown": "error", "warning": "skipped"}


class CheckReport(Result):
    tenant: str
    findings: list[CheckFinding]
    tenant_patch: Manifest | None = Field(None, exclude_if=not_)
    """A merge patch for the Tenant that grants all that a Tenant can."""
    objects: list[tuple[str, str]] = Field([], exclude=True)
    """The namespace and KIND/NAME of each object in the files."""
    audited: list[str] = Field([], exclude=True)
    """For a whole tenant, its namespaces in audit mode."""
    blind_spots: tuple[str, ...] = _FILE_BLIND_SPOTS

    def with_outcome(self, outcome: str) -> list[CheckFinding]:
        return [finding for finding in self.findings if finding.outcome == outcome]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Literal["admitted", "refused", "unknown"]:
        return ("admitted", "refused", "unknown")[self.exit_code]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needs_platform(self) -> list[CheckFinding]:
        """What takes an admin's step outside the Tenant."""
        return [finding for finding in self.with_outcome("refused") if finding.admin_fix]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cannot_be_granted(self) -> list[CheckFinding]:
        """What only the tenant can mend."""
        return [finding for finding in self.with_outcome("refused") if not (finding.admin_fix or finding.grant)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def risks(self) -> list[str]:
        """Of the patch."""
        return list(dict.fromkeys(finding.risk for finding in self.findings if finding.grant and finding.risk))

    @property
    def exit_code(self) -> int:
        return exit_code_of(finding.outcome for finding in self.findings)

    def to_junit(self) -> str:
        """A suite for each namespace, with a case for each finding and for each object that has none."""
        cases = [_case(finding) for finding in self.findings]
        named = {finding.object for finding in self.findings}
        objects = self.objects or ([] if cases else [(self.tenant, f"Tenant/{self.tenant}")])
        cases += [Case(namespace, namespace, title) for namespace, title in objects if title not in named]
        return to_xml("platformkit check", cases)


def _case(finding: CheckFinding) -> Case:
    suite = finding.namespace or "cluster"
    name = f"{finding.object} {finding.rule}"
    return Case(suite, suite, name, _TAGS[finding.outcome], finding.message, "; ".join(finding.remedy()))
