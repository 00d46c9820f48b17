"""All that one verification found."""

from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Literal, Self

from pydantic import Field

from platformkit.model.results import Result, exit_code_of
from rbac import Subject
from tenancy.verification.benchmarks import Benchmark, score
from tenancy.verification.findings import CLUSTER, NETWORK, RANK, SYSTEM, Finding, Outcome, worst
from tenancy.verification.junit import junit

_PACKET_CHECKS = ("network/control", "network/pod", "network/service")
_NO_PACKETS = "whether the network plugin enforces NetworkPolicies: no packet was sent"
_FEW_PACKETS = "traffic between other pods, nodes and ports than those tried, and traffic that leaves the cluster"
_BRIEF = "answers to most reviews and probes in {:,} tenants that are as rendered and like the others"
_ALWAYS_UNSEEN = (
    "groups that a member's login adds, and grants outside RBAC that no access review asked about",
    "objects other than pods and resource claims that were admitted before the guards; `check --tenant` judges those",
    "what happens on a node: tenants share its kernel",
    "GPUs that an image names in its own environment: only a node can ignore that, and `doctor gpus` says how",
)


def packets_showed(findings: Iterable[Finding]) -> Literal["crossed", "stopped"] | None:
    """What became of packets that a policy should have stopped. None if no such packet was sent."""
    outcomes = {finding.outcome for finding in findings if finding.check in _PACKET_CHECKS[1:]}
    return "crossed" if Outcome.BREACHED in outcomes else "stopped" if Outcome.HOLDS in outcomes else None


class Report(Result):
    """The findings, failures first. It is true only if isolation holds."""

    outcome: Outcome
    """Breached, unknown or holds. What was lifted or opened is no failure."""
    summary: str = ""
    tenants: tuple[str, ...]
    counts: dict[str, int]
    """Of all checks, by outcome."""
    findings: tuple[Finding, ...]
    cells: dict[str, dict[str, str]] = Field({}, serialization_alias="matrix")
    """What each tenant reaches in each place: home, no, no-api, shared, -, opened, lifted, unknown or breached."""
    benchmarks: list[Benchmark]
    network_tested: bool
    shortened: int
    """How many tenants were sent only some of the probes."""
    blind_spots: tuple[str, ...]
    _subjects: Mapping[str, AbstractSet[Subject]]
    _network: list[Finding]

    @classmethod
    def of(
        cls,
        tenants: Iterable[str],
        findings: Iterable[Finding],
        people: Mapping[str, AbstractSet[Subject]] | None = None,
        *,
        brief: int = 0,
    ) -> Self:
        ordered = tuple(sorted(findings, key=lambda finding: RANK[finding.outcome]))
        counts = Counter(finding.outcome for finding in ordered)
        network = [finding for finding in ordered if finding.check in _PACKET_CHECKS]
        unseen = (_FEW_PACKETS if network else _NO_PACKETS, *_ALWAYS_UNSEEN)
        report = cls(
            outcome=worst(outcome for outcome in counts if outcome.fails) if ordered else Outcome.UNKNOWN,
            tenants=tuple(tenants),
            counts={outcome.value: counts[outcome] for outcome in Outcome},
            findings=ordered,
            benchmarks=score(ordered),
            network_tested=bool(network),
            shortened=brief,
            blind_spots=(*unseen, _BRIEF.format(brief)) if brief else unseen,
        )
        report._subjects, report._network = people or {}, network
        report.summary, report.cells = report._summary(), report.matrix()
        return report

    def __bool__(self) -> bool:
        return self.outcome is Outcome.HOLDS

    def __repr__(self) -> str:
        return f"<Report {self.summary}>"

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome.fails]

    @property
    def exit_code(self) -> int:
        return exit_code_of([self.outcome])

    def _summary(self) -> str:
        """One line, which claims nothing for the network unless packets were sent and stopped."""
        stopped = {f.reaches or f.tenants[0] for f in self._network if f.outcome is Outcome.HOLDS and f.object}
        stopped &= set(self.tenants)
        if self.outcome is not Outcome.HOLDS:
            verdict = "Isolation is BREACHED" if self.outcome is Outcome.BREACHED else "Isolation is NOT PROVED"
        elif stopped >= set(self.tenants):
            verdict = "Isolation holds at the API server and on the network"
        elif stopped:
            verdict = f"Isolation holds at the API server, and on the network for a sample of {len(stopped):,}"
        elif self._network:
            verdict = "Isolation holds at the API server; the network stopped no packet, as policies admit them"
        else:
            verdict = "Isolation holds at the API server; the network was not tested"
        counts = Counter(finding.outcome for finding in self.findings)
        tally = ", ".join(f"{n:,} {'held' if o is Outcome.HOLDS else o.label}" for o, n in counts.items())
        tenants = f"{len(self.tenants):,} tenant{'' if len(self.tenants) == 1 else 's'}"
        return f"{verdict}: {tenants}; checks: {tally}."

    def matrix(self, limit: int = 8) -> dict[str, dict[str, str]]:
        """What the subjects of each row can reach in each column.

        A cell is `home`, `shared` (a member of both), `-` (not checked), `lifted`, `unknown` or `breached`; `no-api` if
        the API server refuses them; or `no`, if packets between the two were stopped too.
        Past `limit` tenants, only those with something to show are kept, worst first.
        """
        crossing = [f for f in self.findings if f.reaches and f.outcome is not Outcome.HOLDS]
        involved = [name for f in crossing for name in (*f.tenants[:limit], f.reaches or "") if name in self._subjects]
        if len(names := list(dict.fromkeys([*self.tenants, *involved]))) > limit:
            # A finding about everyone names nobody, so any few tenants show it.
            some = self.tenants[:3] if any(not finding.tenants for finding in crossing) else ()
            names = list(dict.fromkeys([*involved, *some]))[:limit]
        names = sorted(name for name in names if name in self._subjects)

        def cell(who: str, where: str) -> str:
            places = (where, CLUSTER) if where == CLUSTER else (where, CLUSTER, NETWORK)
            found = (f.outcome for f in crossing if f.reaches in places and who in (f.tenants or (who,)))
            if who == where:
                return "home"
            if (outcome := worst(found)) is not Outcome.HOLDS:
                return outcome.value
            if who not in self.tenants and where not in self.tenants:
                return "-"
            if self._subjects[who] & self._subjects.get(where, frozenset()):
                return "shared"
            sent = (f for f in self._network if (f.tenants, f.reaches) == ((who,), where))
            return "no" if where == CLUSTER or packets_showed(sent) else "no-api"

        return {who: {where: cell(who, where) for where in (*names, SYSTEM, CLUSTER)} for who in names}

    def to_junit(self) -> str:
        return junit(self.findings)
