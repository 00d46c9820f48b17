"""All that would break in namespaces as they are now, if a Tenant were enforced as it is written."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import AUTOSCALERS, CRDS
from platformkit.model.metadata import annotation, label, terminating
from tenancy.api.budget import GPUS, ZERO, Amounts, Slice, excess, spell, total
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking import autoscalers, traffic
from tenancy.checking.demand import as_charged
from tenancy.checking.findings import CheckFinding
from tenancy.checking.inventory import GUARDED, Inventory, count_key, read_inventories
from tenancy.checking.judge import Judge
from tenancy.checking.remedies import POD_SECURITY
from tenancy.planning import cost, limits, settings, workloads
from tenancy.planning.approvals import with_approvals
from tenancy.planning.budget_split import split_budget
from tenancy.planning.cost import Proposal
from tenancy.planning.membership import Members
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_audited, is_being_released, takeover_notes
from tenancy.verification.findings import Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.snapshot import read
from tenancy.verification.subjects import TenantSubjects


async def breaches(
    client: Client, tenants: Mapping[str, Tenant], namespaces: Mapping[str, Collection[str]]
) -> dict[str, list[CheckFinding]]:
    """By tenant. They keep working, so each is a warning."""
    cluster = await read(client)
    owners = {**cluster.subjects.tenant_by_namespace, **{one: name for name in tenants for one in namespaces[name]}}
    everyone = {**cluster.tenants, **tenants}
    members = {name: Members.anywhere(tenant.to_manifest()).everyone() for name, tenant in everyone.items()}
    grants = Grants(replace(cluster, subjects=TenantSubjects(owners, members), pending_removals={}))
    found: dict[str, list[CheckFinding]] = {name: [] for name in tenants}
    # A namespace that changes tenants loses its bindings, and its service accounts lose theirs in the old tenant.
    moving = [name for name, tenant in cluster.subjects.tenant_by_namespace.items() if owners[name] != tenant]
    accounts = tuple(f"serviceaccount:{name}/" for name in moving)
    for verdict in grants.findings(tenants):
        ends = verdict.namespace in moving or verdict.message.startswith(accounts)
        if verdict.outcome is Outcome.BREACHED and not ends:
            kind, *_, name = (verdict.object or "").split("/")
            message = f"`verify` would call it a breach: {verdict.message}"
            finding = CheckFinding("binding", f"{kind}/{name}", verdict.namespace or "the cluster", message, "warning")
            for tenant in {*verdict.tenants, verdict.reaches or ""} & found.keys():
                found[tenant].append(replace(finding, admin_fix=verdict.fix))
    return found


_CALLERS = (
    Kind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False),
    Kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", False),
    Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False),
    CRDS,
)
MOST_BYTES = 16 * 2**20
_FILLED_IN = "; what it leaves unsaid would be filled in, but an image that runs as root would then not start"


@dataclass(frozen=True)
class Target:
    """One namespace to check."""

    proposal: Proposal
    share: Amounts
    live: Manifest
    is_enforced: bool
    """Whether our policies and limits hold there already."""


def targets(
    tenant: Tenant, platform: Platform, observed: ObservedTenant, now: datetime, only: Collection[str] | None = None
) -> list[Target]:
    """The tenant's namespaces that exist, with those that it would adopt."""
    tenant = with_approvals(tenant, observed.budget_requests, now)
    slices = split_budget(tenant, platform, observed, now, all_passes=True).slices
    found = []
    for name, share in slices.items():
        config = namespace_config(tenant, platform, observed, name)
        live = config.live
        if live and (only is None or name in only) and not (terminating(live) or is_being_released(live)):
            is_enforced = name in observed.namespaces and not is_audited(live)
            proposal = Proposal(config.tenant, platform, name, list(slices), requests=config.requests)
            found.append(Target(proposal, share, live, is_enforced))
    return found


async def check_namespaces(
    client: Client, tenants: Sequence[tuple[Tenant, list[Target]]], *, depth: Literal["workloads", "all"] = "all"
) -> dict[str, list[CheckFinding]]:
    """By tenant. Reading takes a number of requests that grows only by pages. The controller checks only workloads."""
    every = [target for _, found in tenants for target in found]
    findings: dict[str, list[CheckFinding]] = {tenant.name: [] for tenant, _ in tenants}
    if not every:
        return findings
    judge = Judge(client)
    await judge.require_ready()
    namespaces = [target.proposal.namespace for target in every]
    is_whole = depth == "all"
    counted = {key for target in every for key in _counts(target.proposal)} if is_whole else ()
    kinds = [*workloads.KINDS, *((*GUARDED, AUTOSCALERS) if is_whole else ())]
    most_bytes = None if is_whole else MOST_BYTES
    inventories = await read_inventories(client, namespaces, kinds, counted, most_bytes=most_bytes)
    webhooks = await _called_services(client) if is_whole and not all(one.is_enforced for one in every) else []
    for target in every:
        inventory = inventories[target.proposal.namespace]
        found = findings[target.proposal.tenant.name]
        found += _takeover(target)
        found += await _refusals(judge, target, inventory)
        if inventory.is_partial:
            name = target.proposal.namespace
            message = "its workloads are too large for the controller to check them all"
            found.append(CheckFinding("unknown", f"Namespace/{name}", name, message, "unknown", is_workload=True))
        found += _over_budget(target, inventory)
        if is_whole:
            found += _over_count(target.proposal, inventory)
            scalers = inventory.objects[AUTOSCALERS.kind]
            found += autoscalers.on_default_requests(scalers, inventory.workloads(), target.proposal.namespace)
        if is_whole and (not target.is_enforced or target.proposal.allow.egress == "listed"):
            cut = traffic.cut_off(inventory, target.proposal, webhooks)
            found += (one for one in cut if not target.is_enforced or one.rule == "traffic/egress")
    if is_whole:
        proposed = {tenant.name: tenant for tenant, found in tenants if found}
        held = {tenant.name: found[0].proposal.held for tenant, found in tenants if found}
        for name, found in (await breaches(client, proposed, held)).items():
            findings[name] += found
    return findings


def _takeover(target: Target) -> Iterator[CheckFinding]:
    name = target.proposal.namespace
    for note in takeover_notes(target.live):
        yield CheckFinding("other-tool", f"Namespace/{name}", name, note, "warning")


async def _refusals(judge: Judge, target: Target, inventory: Inventory) -> list[CheckFinding]:
    fills_in = settings.fills_in(target.proposal.tenant, target.proposal.platform)
    proposal = replace(target.proposal, counts_on_fill_in=fills_in and _runs_as_filled_in(target, inventory))
    lists = await each(lambda obj: judge.findings_on_existing(obj, proposal), inventory.to_judge(), width=8)
    note = _FILLED_IN if fills_in and not proposal.counts_on_fill_in else ""
    return [replace(f, message=f.message + note) if f.rule == POD_SECURITY else f for found in lists for f in found]


def _runs_as_filled_in(target: Target, inventory: Inventory) -> bool:
    """Whether the pods that run now were admitted as `restricted`, which shows that their images can be."""
    is_restricted = label(target.live, "pod-security.kubernetes.io/enforce") == "restricted"
    contexts = (c.get("securityContext", {}) for pod in inventory.running() for c in workloads.containers_of(pod))
    is_filled = target.is_enforced and annotation(target.live, settings.FILL_IN) == "true"
    return is_filled and is_restricted and all(one.get("allowPrivilegeEscalation") is False for one in contexts)


def _over_budget(target: Target, inventory: Inventory) -> Iterator[CheckFinding]:
    proposal = target.proposal
    lifted = proposal.allow.lift
    charged = (cost.pod_use(as_charged(pod, inventory, proposal), proposal) for pod in inventory.running())
    used = inventory.use_now(proposal) | total(charged)
    needed = total([used, cost.rollout_room(inventory.objects["Deployment"], proposal)])
    for key in excess(needed, target.share):
        if (key.startswith(GPUS) and "gpu" in lifted) or (
            key in ("nodePorts", "loadBalancers") and "traffic" in lifted
        ):
            continue
        share = target.share.get(key, ZERO)
        is_over = used.get(key, ZERO) > share
        is_for_pods = key not in ("storage", "nodePorts", "loadBalancers")
        effect = "a pod that ends would not come back" if is_for_pods else "no more could be made"
        message = f"it uses {spell(key, used.get(key, ZERO))} of {key}, and its slice is {spell(key, share)}, so "
        message += effect if is_over else f"a rolling update, which takes {spell(key, needed[key])}, would stall"
        yield CheckFinding(
            f"budget/{key}",
            f"Namespace/{proposal.namespace}",
            proposal.namespace,
            message,
            "refused" if is_over else "warning",
            {"budget": Slice.covering({key: needed[key]}).to_manifest()},
            is_workload=is_for_pods,
        )


def _counts(proposal: Proposal) -> dict[str, int]:
    """Those that are counts of one kind. Events come and go."""
    counts = limits.counts(proposal.tenant, proposal.platform)
    return {key: most for key, most in counts.items() if "/" not in key.removeprefix("count/") and "events" not in key}


def _over_count(proposal: Proposal, inventory: Inventory) -> Iterator[CheckFinding]:
    for key, most in _counts(proposal).items():
        count = len(inventory.running()) if key == "pods" else inventory.counts[count_key(key)]
        if count > most:
            yield CheckFinding(
                "count",
                f"Namespace/{proposal.namespace}",
                proposal.namespace,
                f"it has {count} of {key}, and may have {most}, so no more could be made",
                grant={"allow": {"counts": {key: count + max(count // 4, 10)}}},
                is_workload=key in ("pods", "count/pods"),
            )


async def _called_services(client: Client) -> list[Manifest]:
    def references(obj: Manifest) -> Manifest:
        spec = obj.get("spec", {})
        hooks = [*obj.get("webhooks", ()), spec.get("conversion", {}).get("webhook", {})]
        found = [spec.get("service"), *(hook.get("clientConfig", {}).get("service") for hook in hooks)]
        return {"services": list(filter(None, found))}

    lists = await each(lambda kind: client.list(kind, transform=references), _CALLERS)
    return [service for found in lists for obj in found for service in obj["services"]]
