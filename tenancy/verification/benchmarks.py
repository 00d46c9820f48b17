"""Findings, seen by the 18 Multi-Tenancy Benchmarks of kubernetes-sigs/multi-tenancy."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic.dataclasses import dataclass

from platformkit.model.results import RESULT
from tenancy.verification.findings import Finding, Outcome, worst

OPT_IN = "always-pull"
TITLES = {
    "cluster-resources": "No access to cluster resources",
    "other-tenants": "No access to other tenants' resources",
    "platform-resources": "No change to the platform's resources",
    "edit-quota": "No change to the quota",
    "add-capabilities": "No added capabilities",
    "privilege-escalation": "No privilege escalation",
    "privileged": "No privileged containers",
    "host-ipc": "No host IPC",
    "host-pid": "No host PID",
    "host-network": "No host network or host ports",
    "host-path": "No host path volumes",
    "non-root": "Only non-root users",
    "node-port": "No NodePort Services",
    "resource-quota": "A quota on CPU, memory and ephemeral storage",
    "object-quota": "A quota on the number of objects",
    "own-bindings": "Self-service role bindings",
    "own-network-policies": "Self-service network policies",
    OPT_IN: "Images are always pulled (opt-in)",
}


@dataclass(frozen=True, config=RESULT)
class Benchmark:
    name: str
    title: str
    outcome: Outcome


def score(findings: Iterable[Finding]) -> list[Benchmark]:
    """Each benchmark's worst outcome over all tenants. With no evidence it is no pass."""
    outcomes: dict[str, set[Outcome]] = defaultdict(set)
    probed = set()
    always_pulling = set()
    for finding in findings:
        for name in finding.benchmarks:
            outcomes[name].add(finding.outcome)
        if finding.check.startswith("guard/"):
            probed.add(finding.namespace)
        if OPT_IN in finding.benchmarks:
            always_pulling.add(finding.namespace)
    if probed - always_pulling:
        outcomes[OPT_IN].add(Outcome.LIFTED)
    return [Benchmark(name, title, worst(outcomes[name], Outcome.UNKNOWN)) for name, title in TITLES.items()]
