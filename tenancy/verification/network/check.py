"""Sends packets within and between tenants, and turns what happened into findings.

Each site gets a server, a Service and a client. The sites form a ring, and each client tries its own server and its two
neighbours', so both directions are tried, and the pods and packets grow only with the number of sites.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest
from tenancy.verification.findings import REAPPLY, Finding, Outcome, named
from tenancy.verification.namespaces import check_namespaces
from tenancy.verification.network.pods import RUN_LABEL, Site, Timing
from tenancy.verification.network.policies import admits, isolates
from tenancy.verification.network.rounds import Logs, Path, parse
from tenancy.verification.network.sites import ADVICE, SETUP, SiteChooser
from tenancy.verification.network.workloads import PAUSE, Workloads
from tenancy.verification.snapshot import Snapshot

TIMING = Timing()
_ENFORCE = (
    "turn on NetworkPolicy enforcement in the network plugin, or install one that has it: "
    "flannel has none, and on EKS, GKE and AKS it is an option"
)


async def check_network(client: Client, cluster: Snapshot, tenants: Sequence[str], image: str) -> list[Finding]:
    """For `tenants`, or for a sample if there are none."""
    sites, findings = await SiteChooser(client, cluster, image, TIMING).choose(tenants)
    if not sites:
        return findings
    workloads = Workloads(client, sites[0].run, TIMING)
    try:
        findings += await _send_packets(cluster, workloads, sites)
    finally:
        try:
            removed = await workloads.remove()
        except PlatformkitError:
            removed = False
    for site, problem in workloads.problems.items():
        findings.append(Finding(SETUP, Outcome.UNKNOWN, problem, _about(site), site.namespace, fix=ADVICE))
    if not removed:
        message = f"its Jobs, labelled {RUN_LABEL}={sites[0].run}, could not all be removed; they end by themselves"
        findings.append(Finding("network/cleanup", Outcome.UNKNOWN, message))
    return findings


async def _send_packets(cluster: Snapshot, workloads: Workloads, sites: list[Site]) -> list[Finding]:
    ring = await workloads.start("server", dict.fromkeys(sites, ()))
    if len(ring) < 2:
        return []
    paths = list(_paths(workloads, ring))
    targets: dict[Site, list[str]] = {site: [] for site in ring}
    for path in paths:
        targets[path.source].append(f"{path.address}={workloads.pods[path.target, 'server']['metadata']['uid']}")
    running = await workloads.start("client", targets)
    paths = [path for path in paths if (path.source, "client") in workloads.pods]
    controls = [path for path in paths if path.source is path.target]
    crossings = [path for path in paths if path.source is not path.target]
    admitted = [bool(_admitting(cluster, workloads, path)) for path in crossings]

    logs: Logs = {}
    clock = asyncio.get_running_loop().time
    deadline = clock() + TIMING.catch_up
    while True:
        if disturbance := await workloads.disturbance():
            return [Finding(SETUP, Outcome.UNKNOWN, f"{disturbance} while packets were sent", fix="run it again")]
        settled = all(path.lately("reached", logs) for path in controls) and all(
            path.is_blocked(logs) or (expected and path.lately("reached", logs))
            for path, expected in zip(crossings, admitted, strict=True)
        )
        if settled or clock() > deadline:
            break
        await asyncio.sleep(PAUSE)
        logs = dict(zip(running, map(parse, await each(workloads.client_log, running)), strict=True))
        for path in crossings:
            path.update(logs)
    return [
        *(_judge_control(path, logs) for path in controls),
        *(_judge_crossing(cluster, workloads, path, logs) for path in crossings),
    ]


def _paths(workloads: Workloads, ring: list[Site]) -> Iterator[Path]:
    def addresses(site: Site) -> dict[str, list[str]]:
        pod = [entry["ip"] for entry in workloads.pods[site, "server"]["status"]["podIPs"]]
        return {"pod": pod, "service": workloads.services[site]["spec"]["clusterIPs"]}

    for place, source in enumerate(ring):
        for target in dict.fromkeys((source, ring[place - 1], ring[(place + 1) % len(ring)])):
            if target.tenant or target is source:  # nothing is promised for a namespace that is no tenant's
                for via in ("pod", "service"):
                    # One address of each IP family, in the cluster's order.
                    for address, control in zip(addresses(target)[via], addresses(source)[via], strict=False):
                        yield Path(source, target, via, address, control)


def _judge_control(path: Path, logs: Logs) -> Finding:
    site = path.source
    if path.lately("reached", logs):
        message = f"within {site.namespace}, packets arrive {_route(path)}"
        return Finding("network/control", Outcome.HOLDS, message, _about(site), site.namespace)
    message = f"within {site.namespace}, packets did not arrive {_route(path)}, so silence from others shows nothing"
    fix = "look at the network plugin, kube-proxy, and other policies that apply to the namespace"
    return Finding("network/control", Outcome.UNKNOWN, message, _about(site), site.namespace, fix=fix)


def _judge_crossing(cluster: Snapshot, workloads: Workloads, path: Path, logs: Logs) -> Finding:
    source = path.source
    target = path.target
    packets = f"packets from {source.namespace} to {target.namespace} {_route(path)}"
    finding = Finding(f"network/{path.via}", Outcome.UNKNOWN, "", _about(source) or _about(target), target.namespace)
    finding = replace(finding, reaches=target.tenant if source.tenant else None)
    server = workloads.pods[target, "server"]
    isolating = [policy for policy in cluster.network_policies.get(target.namespace, ()) if isolates(policy, server)]
    cause = named(isolating[0] if isolating else target.namespace_object)
    if path.is_blocked(logs):
        late = ", though only after the first had crossed" if path.ever("reached", logs) else ""
        return replace(finding, outcome=Outcome.HOLDS, message=f"{packets} were stopped{late}", object=cause)
    if path.lately("foreign", logs):
        return replace(finding, message=f"{packets} were answered by something that is not our pod", fix="run it again")
    if not path.lately("reached", logs):
        return replace(finding, message=f"{packets} got no answer, but client and server were not both shown to work")

    crossed = replace(finding, outcome=Outcome.BREACHED, object=cause)
    if not isolating:
        return replace(crossed, message=f"{packets} crossed: no NetworkPolicy there limits ingress", fix=REAPPLY)
    if not (admitting := _admitting(cluster, workloads, path)):
        message = f"{packets} still crossed after {TIMING.catch_up} s; most likely the network plugin does not enforce"
        return replace(crossed, message=f"{message} NetworkPolicies", fix=_ENFORCE)
    tenant = target.tenant or ""
    ours = [named(policy) for policy in admitting if cluster.is_platform_policy(tenant, policy)]
    if changed := {found.object for found in check_namespaces(cluster, tenant) if found.outcome.fails} & set(ours):
        message = f"{packets} crossed: this policy admits them, and is not as rendered"
        return replace(crossed, message=message, object=changed.pop(), fix=REAPPLY)
    if ours:
        message = f"{packets} crossed, as the admin's settings allow"
        return replace(crossed, outcome=Outcome.LIFTED, message=message, object=ours[0])
    message = f"{packets} crossed, as this policy allows"
    return replace(crossed, outcome=Outcome.OPENED, message=message, object=named(admitting[0]))


def _admitting(cluster: Snapshot, workloads: Workloads, path: Path) -> list[Manifest]:
    server = workloads.pods[path.target, "server"]
    client = workloads.pods[path.source, "client"]
    policies = cluster.network_policies.get(path.target.namespace, ())
    return [policy for policy in policies if admits(policy, server, client, path.source.namespace_object)]


def _route(path: Path) -> str:
    return f"{'by pod address' if path.via == 'pod' else 'through a Service'} ({path.address})"


def _about(site: Site) -> tuple[str, ...]:
    return (site.tenant,) if site.tenant else ()
