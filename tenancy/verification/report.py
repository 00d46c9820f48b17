"""All that one verification found."""

from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Literal

from platformkit.model import Manifest
from rbac import Subject
from tenancy.verification.benchmarks import Benchmark, score
from tenancy.verification.findings import CLUSTER, NETWORK, RANK, SYSTEM, Finding, Outcome, worst
from tenancy.verification.junit import junit

_PACKET_CHECKS = ("network/control", "network/pod", "network/service")
_NO_PACKETS = "whether the network plugin enforces NetworkPolicies: no packet was sent"
_FEW_PACKETS = "traffic between other pods, nodes and ports than those tried, and traffic that leaves the cluster"
_BRIEF = "answers to most reviews and probes in {:,} tenants that are as rendered and like the others (add --full)"
_ALWAYS_UNSEEN = (
    "groups that a member's login adds, and grants outside RBAC that no access review asked about",
    "objects other than pods that were admitted before the guards; `check --tenant` judges those",
    "what happens on a node: tenants share its kernel",
)


def packets_showed(findings: Iterable[Finding]) -> Literal["crossed", "stopped"] | None:
    """What became of packets that a policy should have stopped. None if no such packet was sent."""
    outcomes = {finding.outcome for finding in findings if finding.check in _PACKET_CHECKS[1:]}
    return "crossed" if Outcome.BREACHED in outcomes else "stopped" if Outcome.HOLDS in outcomes else None


class Report:
    """The findings, failures first. It is true only if isolation holds."""

    blind_spots: tuple[str, ...] = (_NO_PACKETS, *_ALWAYS_UNSEEN)

    def __init__(
        self,
        tenants: Iterable[str],
        findings: Iterable[Finding],
        people: Mapping[str, AbstractSet[Subject]] | None = None,
        *,
        brief: int = 0,
    ) -> None:
        self.tenants = tuple(tenants)
        self.findings = tuple(sorted(findings, key=lambda finding: RANK[finding.outcome]))
        self._subjects = people or {}
        self._network = [finding for finding in self.findings if finding.check in _PACKET_CHECKS]
        if self._network:
            self.blind_spots = (_FEW_PACKETS, *_ALWAYS_UNSEEN)
        if brief:
            self.blind_spots += (_BRIEF.format(brief),)

    def __bool__(self) -> bool:
        return self.outcome is Outcome.HOLDS

    def __repr__(self) -> str:
        return f"<Report {self.summary}>"

    @property
    def outcome(self) -> Outcome:
        """Breached, unknown or holds. What was lifted or opened is no failure."""
        return worst(finding.outcome for finding in self.failures) if self.findings else Outcome.UNKNOWN

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome.fails]

    @property
    def exit_code(self) -> int:
        return {Outcome.HOLDS: 0, Outcome.BREACHED: 1}.get(self.outcome, 2)

    @property
    def benchmarks(self) -> list[Benchmark]:
        return score(self.findings)

    @property
    def summary(self) -> str:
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
            verdict = "Isolation holds at the API server; the network was not tested (add --network)"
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

    def to_dict(self) -> Manifest:
        counts = Counter(finding.outcome for finding in self.findings)
        return {
            "outcome": self.outcome.value,
            "tenants": list(self.tenants),
            "counts": {outcome.value: counts[outcome] for outcome in Outcome},
            "findings": [finding.to_dict() for finding in self.findings],
            "benchmarks": [{"name": b.name, "title": b.title, "outcome": b.outcome.value} for b in self.benchmarks],
            "networkTested": bool(self._network),
            "blindSpots": list(self.blind_spots),
        }

    def to_junit(self) -> str:
        return junit(self.findings)
