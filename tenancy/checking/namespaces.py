"""All that would break in namespaces as they are now, if a Tenant were enforced as it is written."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import CRDS
from platformkit.model.metadata import annotation, label, matches, terminating
from platformkit.nodes.labelling import read_nodes
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking import autoscalers, restarts, traffic
from tenancy.checking.findings import CheckFinding
from tenancy.checking.inventory import FOR_PODS, GUARDED, Inventory, count_key, read_inventories
from tenancy.checking.judge import Judge
from tenancy.checking.remedies import POD_SECURITY
from tenancy.checking.survey import Survey, survey
from tenancy.checking.team_bindings import team_bindings
from tenancy.checking.workloads import Workload, find_workloads
from tenancy.planning import cost, limits, settings, workloads
from tenancy.planning.approvals import with_approvals
from tenancy.planning.budget_split import split_budget
from tenancy.planning.cost import GpuNode, Proposal
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.namespace_object import render_namespace_object
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_audited, is_being_released, takeover_notes

_CALLERS = (
    Kind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False),
    Kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", False),
    Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False),
    CRDS,
)
MOST_BYTES = 16 * 2**20
_FILLED_IN = (
    "what its pods leave unsaid would be filled in as `restricted`, so they would not start "
    "if their image runs as root, or needs a capability"
)


@dataclass(frozen=True)
class Target:
    """One namespace to check."""

    proposal: Proposal
    share: Amounts
    live: Manifest
    is_enforced: bool
    """Whether our policies and limits hold there already."""
    labels: Mapping[str, str]
    """All that it would have."""

    @property
    def is_filled_in(self) -> bool:
        return self.is_enforced and annotation(self.live, settings.FILL_IN) == "true"

    @property
    def is_in_force(self) -> bool:
        """Whether the guards have these very settings now."""
        now = self.live["metadata"]
        proposal = self.proposal
        annotations = settings.annotations(proposal.tenant, proposal.platform, proposal.namespace, proposal.requests)
        return self.is_enforced and self.labels == now["labels"] and annotations.items() <= now["annotations"].items()


@dataclass(frozen=True)
class Surroundings:
    """What lies outside the namespaces, and bears on them."""

    called_services: Sequence[Manifest] = ()
    pod_webhooks: Sequence[Manifest] = ()
    gpu_nodes: Mapping[str, GpuNode] = field(default_factory=dict)

    @classmethod
    async def read(cls, client: Client, platform: Platform) -> Self:
        def trimmed(obj: Manifest) -> Manifest:
            spec = obj.get("spec", {})
            hooks = [*obj.get("webhooks", ()), spec.get("conversion", {}).get("webhook", {})]
            found = [spec.get("service"), *(hook.get("clientConfig", {}).get("service") for hook in hooks)]
            on_pods = [
                {"name": hook["name"], "selector": hook.get("namespaceSelector", {})}
                for hook in obj.get("webhooks", ())
                if any({"pods", "*", "*/*"} & {*rule["resources"]} for rule in hook.get("rules", ()))
            ]
            return {"services": list(filter(None, found)), "webhooks": on_pods}

        lists = await each(lambda kind: client.list(kind, transform=trimmed), _CALLERS)
        services, webhooks = (
            [one for found in lists for obj in found for one in obj[part]] for part in ("services", "webhooks")
        )
        return cls(services, webhooks, cost.gpu_nodes(await read_nodes(client, platform.spec.gpu), platform))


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
            ours = render_namespace_object(replace(config, entry=None), {})["metadata"]["labels"]
            labels = live["metadata"].get("labels", {}) | {names.ENFORCEMENT_LABEL: None} | ours
            kept = {key: value for key, value in labels.items() if value is not None}
            found.append(Target(proposal, share, live, is_enforced, kept))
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
    kinds = [*FOR_PODS, *(GUARDED if is_whole else ())]
    most_bytes = None if is_whole else MOST_BYTES
    inventories = await read_inventories(client, namespaces, kinds, counted, most_bytes=most_bytes)
    around = await Surroundings.read(client, every[0].proposal.platform) if is_whole else Surroundings()
    for target in every:
        name = target.proposal.namespace
        inventory = inventories[name]
        if is_whole:
            found = await survey(client, name, inventory, is_filled_in=target.is_filled_in)
        else:
            found = Survey(inventory, find_workloads(inventory))
        findings[target.proposal.tenant.name] += [*_takeover(target), *await findings_in(judge, target, found, around)]
    if is_whole:
        proposals = [(tenant, [target.proposal for target in found]) for tenant, found in tenants if found]
        for name, about_bindings in (await team_bindings(client, proposals)).items():
            findings[name] += about_bindings
    return findings


async def findings_in(judge: Judge, target: Target, found: Survey, around: Surroundings) -> list[CheckFinding]:
    """What enforcing would do to the pods and other objects of one namespace."""
    proposal = replace(target.proposal, gpu_nodes=around.gpu_nodes)
    name = proposal.namespace
    findings = await _refusals(judge, replace(target, proposal=proposal), found)
    findings += _refused_already(target, found, findings)
    if found.inventory.is_partial:
        message = "its workloads are too large for the controller to check them all"
        findings.append(CheckFinding("unknown", f"Namespace/{name}", name, message, "unknown", is_workload=True))
    findings += [*found.unknown, *restarts.over_budget(found, proposal, target.share)]
    findings += [*restarts.over_team_limits(found, proposal), *_over_count(proposal, found.inventory)]
    findings += autoscalers.on_default_requests(found.workloads, name)
    if not target.is_enforced:
        findings += restarts.changed_pods(found, proposal)
    if found.workloads:
        findings += _new_webhooks(target, around)
    if not target.is_enforced or proposal.allow.egress == "listed":
        earlier = annotation(target.live, names.EARLIER_POLICIES_ANNOTATION)
        cut = traffic.cut_off(found, proposal, around.called_services, earlier)
        findings += (one for one in cut if not target.is_enforced or one.rule == "traffic/egress")
    return findings


def _takeover(target: Target) -> Iterator[CheckFinding]:
    name = target.proposal.namespace
    for note in takeover_notes(target.live):
        yield CheckFinding("other-tool", f"Namespace/{name}", name, note, "warning")


async def _refusals(judge: Judge, target: Target, found: Survey) -> list[CheckFinding]:
    fills_in = settings.fills_in(target.proposal.tenant, target.proposal.platform)
    is_shown = fills_in and _runs_as_filled_in(target, found.inventory)
    proposal = replace(target.proposal, counts_on_fill_in=is_shown)
    is_settled = target.is_in_force and is_shown == fills_in

    async def judge_one(obj: Workload | Manifest) -> list[CheckFinding]:
        if not isinstance(obj, Workload):
            return await judge.findings_on_existing(obj, proposal)
        if is_settled and found.refusals.get(obj) == [] and not obj.as_running:  # the guards themselves admitted it
            return []
        findings = await judge.findings(obj, proposal)
        if fills_in and not is_shown and any(one.rule == POD_SECURITY for one in findings):
            filled = await judge.findings(obj, replace(proposal, counts_on_fill_in=True))
            for place, one in enumerate(findings):
                if one.rule == POD_SECURITY:
                    unsure = replace(one, outcome="unknown").saying(_FILLED_IN)
                    findings[place] = next((stated for stated in filled if stated.rule == POD_SECURITY), unsure)
        if not obj.has_finished:
            return findings
        return [
            replace(one, outcome="warning", message=f"it has finished; were it made again, {one.message}")
            for one in findings
        ]

    return [one for findings in await each(judge_one, found.to_judge(), width=8) for one in findings]


def _runs_as_filled_in(target: Target, inventory: Inventory) -> bool:
    """Whether the pods that run now were admitted as `restricted`, which shows that their images can be."""
    is_restricted = label(target.live, "pod-security.kubernetes.io/enforce") == "restricted"
    contexts = (c.get("securityContext", {}) for pod in inventory.running() for c in workloads.containers_of(pod))
    return target.is_filled_in and is_restricted and all(c.get("allowPrivilegeEscalation") is False for c in contexts)


def _refused_already(target: Target, found: Survey, judged: Sequence[CheckFinding]) -> list[CheckFinding]:
    """What the cluster's other rules refuse today. Enforcing is not its cause, and need not wait for it."""
    explained = {one.object for one in judged if one.outcome == "refused"}
    findings = []
    for workload, refusals in found.refusals.items():
        for refusal in () if workload.has_finished or restarts.breaks_team_limits(workload, found) else refusals:
            if refusal.guard == "gpus" and workloads.is_queued(workload.obj):
                continue  # it was tried without the selector that Kueue adds, and the Judge saw it with that
            is_ours = refusal.guard and (target.is_enforced or refusal.guard != "limits")
            if not is_ours or (target.is_in_force and workload.title not in explained):
                one = refusal.finding()
                said = refusal.error.refusal
                # It lacks a request in an injected container, which is unseen. Our defaults would give it one.
                if said.cause == "quota" and "limits." not in said.detail and not target.is_enforced:
                    one = replace(one, outcome="unknown")
                findings.append(replace(one, object=workload.title, is_workload=one.outcome == "unknown"))
    return findings


def _new_webhooks(target: Target, around: Surroundings) -> Iterator[CheckFinding]:
    name = target.proposal.namespace
    now = target.live["metadata"].get("labels", {})
    hooks = [
        one["name"]
        for one in around.pod_webhooks
        if matches(one["selector"], target.labels) != matches(one["selector"], now)
    ]
    if hooks:
        cause = (
            "its new labels change which webhooks see its pods, which no dry run can try; "
            "give it those labels first, as audit mode does"
        )
        yield CheckFinding("webhooks", f"Namespace/{name}", name, "", "unknown", is_workload=True).saying(
            cause, some(hooks)
        )


def _counts(proposal: Proposal) -> dict[str, int]:
    """Those that are counts of one kind. Events come and go."""
    counts = limits.counts(proposal.tenant, proposal.platform)
    return {key: most for key, most in counts.items() if "/" not in key.removeprefix("count/") and "events" not in key}


def _over_count(proposal: Proposal, inventory: Inventory) -> Iterator[CheckFinding]:
    for key, most in _counts(proposal).items():
        if key != "pods" and (count := inventory.counts[count_key(key)]) > most:
            yield CheckFinding(
                "count",
                f"Namespace/{proposal.namespace}",
                proposal.namespace,
                f"it has {count} of {key}, and may have {most}, so no more could be made",
                grant={"allow": {"counts": {key: restarts.count_for(count)}}},
                is_workload=key == "count/pods",
            )
