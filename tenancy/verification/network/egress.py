"""Whether a namespace's egress is as its allowances say, by reading its NetworkPolicies. Pure."""

from collections.abc import Iterator
from dataclasses import replace
from ipaddress import ip_network

from platformkit.model import Manifest
from tenancy.planning.network_policies import GKE_METADATA, POD_IDENTITY_V4, POD_IDENTITY_V6
from tenancy.planning.settings import allowances
from tenancy.verification.findings import Finding, Outcome, named
from tenancy.verification.snapshot import Snapshot


def check_egress(cluster: Snapshot, tenant: str, namespace: str) -> Iterator[Finding]:
    """The guard refuses a wider policy, but not one that was there before the list."""
    allow = allowances(cluster.config(tenant, namespace).tenant, cluster.platform)
    finding = Finding("egress", Outcome.LIFTED, "", (tenant,), namespace, f"Tenant/{tenant}")
    if allow.egress == "own":
        message = "spec.allow.egress is own: a pod that no policy selects can reach the cloud's metadata service"
        yield replace(finding, message=message)
    elif allow.egress == "listed" and "traffic" not in allow.lift:
        identity = [POD_IDENTITY_V4, POD_IDENTITY_V6, *(GKE_METADATA if allow.workload_identity == "gke" else ())]
        own = (
            one for one in cluster.network_policies.get(namespace, ()) if not cluster.is_platform_policy(tenant, one)
        )
        wider = [policy for policy in own if not _stays_within(policy, [*allow.egress_ranges, *identity])]
        for policy in wider:
            message = "it allows egress beyond spec.allow.egressRanges"
            fix = "narrow or delete the policy, or list the range"
            yield replace(finding, outcome=Outcome.BREACHED, message=message, object=named(policy), fix=fix)
        if not wider:
            yield replace(finding, outcome=Outcome.HOLDS, message="no policy goes beyond the listed ranges")


def _stays_within(policy: Manifest, ranges: list[str]) -> bool:
    rules = policy["spec"].get("egress", ()) if "Egress" in policy["spec"]["policyTypes"] else ()
    blocks = (peer["ipBlock"]["cidr"] for rule in rules for peer in rule.get("to", ()) if "ipBlock" in peer)
    return all(rule.get("to") for rule in rules) and all(_is_within(cidr, ranges) for cidr in blocks)


def _is_within(cidr: str, ranges: list[str]) -> bool:
    try:
        block = ip_network(cidr, strict=False)
    except ValueError:  # older servers store spellings such as 010.0.0.0/8
        return False
    return any(block[0] in listed and block[-1] in listed for listed in map(ip_network, ranges))
