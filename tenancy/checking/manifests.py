"""Checks a user's manifests against a tenant's namespace, and changes nothing.

1. Objects that no tenant could make, by their kind or their namespace, are set apart.
2. The rest are sent as Helm or kubectl would (`trial`), and their Roles are compared with an owner's (`rights`).
3. The `Judge` names every rule that they break. It is asked again with the grants so far, until it asks for no more.
4. What they add is held against the quotas (`room`).
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from platformkit.client import Client, Forbidden, UnknownKind
from platformkit.errors import Refused
from platformkit.files.documents import Document
from platformkit.model import Kind, Manifest
from platformkit.nodes.labelling import read_nodes
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking import dry_runs, reading, rights
from tenancy.checking.findings import CheckFinding
from tenancy.checking.judge import Judge
from tenancy.checking.namespace_check import NamespaceCheck
from tenancy.checking.objects import objects_of, priorities_of, title_of
from tenancy.checking.patch import Split, granted, tenant_patch
from tenancy.checking.report import TENANT_BLIND_SPOTS, CheckReport
from tenancy.checking.trial import Maker, Trial
from tenancy.planning import settings
from tenancy.planning.cost import Proposal, gpu_nodes
from tenancy.planning.observed import request_level_of
from tenancy.reconcile.rights import PASS_GUARDS, SEE_BUDGET
from tenancy.reconcile.summary import read_settings

_MOST_ROUNDS = 10


async def check_manifests(
    client: Client, documents: Sequence[Document], namespace: str, makers: Mapping[Kind, Maker] | None = None
) -> CheckReport:
    """`namespace` is for the objects that name none. One of a kind in `makers` is judged by what it would make."""
    objects = objects_of(documents, namespace)
    if not await SEE_BUDGET.held(client, namespace=namespace):
        raise Refused(f'you are no member of a namespace "{namespace}"; check its name, or ask its owner', flag="-n")
    tenant, platform, held = await read_settings(client, namespace)
    titles = [(obj["metadata"]["namespace"], title_of(obj)) for obj in objects]
    if tenant.spec.suspended:
        message = "the tenant is suspended, so nothing is admitted, and nothing more was judged"
        fix = f"run `platformkit tenant resume {tenant.name}`"
        return CheckReport(
            tenant=tenant.name,
            findings=[CheckFinding("suspended", f"Tenant/{tenant.name}", namespace, message, admin_fix=fix)],
        )
    admin = await PASS_GUARDS.held(client)
    if admin:
        await Judge(client).require_ready()
    cluster_scoped = {str(kind) for kind in await client.kinds("get") if not kind.namespaced}
    findings, placed = await _place(client, objects, namespace, held)
    nodes = await read_nodes(client, platform.spec.gpu) if admin else None
    checks = []
    for name, changes in placed.items():
        try:
            inventory = await reading.read_contents(client, name, platform)
        except Forbidden:
            message = "you may not read this namespace, so it could not be judged"
            findings += [CheckFinding("unknown", title_of(obj), name, message, "unknown") for obj, _ in changes]
            continue
        sender = await reading.find_sender(client, tenant, name, admin=admin)
        level = request_level_of(inventory.quotas)
        now = _under(Proposal(tenant, platform, name, held, False, level, gpu_nodes(nodes or (), platform)), tenant)
        owner = rights.Rights(reading.owner_rules(sender, now), cluster_scoped)
        elsewhere = {id(obj) for other in placed.keys() - {name} for obj, _ in placed[other]}
        in_files = [obj for obj in objects if id(obj) not in elsewhere]
        trial = Trial(client, sender, owner, now, inventory, in_files, _is_audited(tenant, name), makers or {}, nodes)
        checks.append(NamespaceCheck(trial, Judge(client, not admin, priorities_of(objects))))
        findings += map(checks[-1].if_later, await trial.run(changes))
    split = await reading.read_split(client, tenant, platform, [check.trial.namespace for check in checks])
    judged = await _judge_until_settled(checks, tenant, platform, split)
    proposed = granted(tenant, platform, judged, split)
    for check in checks:
        proposal = _under(check.trial.now, proposed)
        sums = check.sums(proposal)
        found = [_for_its_namespace(f, tenant) for f in (*judged, *sums) if f.namespace == proposal.namespace]
        findings += [*found, *check.unexplained(found), *check.warnings(proposal)]
        findings = list(map(check.as_in_files, findings))
    findings = list({(f.namespace, f.object, f.rule, f.message): f for f in findings}.values())
    order = {title: index for index, (_, title) in enumerate(titles)}
    findings.sort(key=lambda finding: order.get(finding.object, len(titles)))
    return CheckReport(
        tenant=tenant.name,
        findings=findings,
        tenant_patch=tenant_patch(tenant, platform, findings, split),
        objects=titles,
    )


async def report_on(client: Client, name: str, findings: list[CheckFinding]) -> CheckReport:
    """For an admin's findings on what a tenant's namespaces hold now."""
    tenant, platform, _ = await read_settings(client, name)
    split = await reading.read_split(client, tenant, platform, [])
    return CheckReport(
        tenant=name,
        findings=findings,
        tenant_patch=tenant_patch(tenant, platform, findings, split),
        blind_spots=TENANT_BLIND_SPOTS,
        audited=[entry.name for entry in tenant.spec.namespaces if entry.enforcement == "audit"],
    )


async def _place(
    client: Client, objects: Sequence[Manifest], namespace: str, held: Collection[str]
) -> tuple[list[CheckFinding], dict[str, list[tuple[Manifest, Kind]]]]:
    """The objects by the tenant's namespace that they go to, and findings on those that go to none."""
    findings = []
    placed = defaultdict(list)
    for obj in objects:
        try:
            kind = await client.resolve(obj)
        except UnknownKind:
            findings.append(rights.unknown_kind(obj, await client.kinds("get")))
            continue
        if not kind.namespaced:
            findings.append(rights.cluster_scoped(obj))
        elif obj["metadata"]["namespace"] in (namespace, *held):
            placed[obj["metadata"]["namespace"]].append((obj, kind))
        else:  # judged where it will have to go, so that moving it brings nothing new
            findings.append(rights.other_namespace(obj, namespace))
            placed[namespace].append((obj | {"metadata": obj["metadata"] | {"namespace": namespace}}, kind))
    return findings, placed


def _under(proposal: Proposal, tenant: Tenant) -> Proposal:
    tenant = settings.in_namespace(tenant, tenant.entry(proposal.namespace))
    return replace(proposal, tenant=tenant, counts_on_fill_in=settings.fills_in(tenant, proposal.platform))


async def _judge_until_settled(
    checks: Sequence[NamespaceCheck], tenant: Tenant, platform: Platform, split: Split
) -> list[CheckFinding]:
    """A grant can bring a rule into play: with a GPU budget, the pod must name its tier."""
    met: list[CheckFinding] = []
    proposed = tenant
    for _ in range(_MOST_ROUNDS):
        found = [f for check in checks for f in await check.judge_by(_under(check.trial.now, proposed))]
        found = _one_new_tier(found, platform)
        wider = granted(tenant, platform, [*met, *found], split)
        if wider.spec == proposed.spec:
            break
        met += (finding for finding in found if finding.grant)
        proposed = wider
    if met:  # what is still found, the patch does not mend
        found = [replace(finding, grant={}, risk=None) if finding.grant else finding for finding in found]
    return [*met, *found]


def _one_new_tier(findings: list[CheckFinding], platform: Platform) -> list[CheckFinding]:
    """The largest first. A pod that names no tier can share it, and with two tiers it would have to name one."""
    asked = {tier for finding in findings for tier in finding.grant.get("budget", {}).get("gpus", ())}
    tiers = [tier for tier in platform.spec.gpu.resource_tiers if tier.name in asked]
    largest = {tier.resource: tier.name for tier in tiers}
    instead = {tier.name: largest[tier.resource] for tier in tiers}

    def moved(finding: CheckFinding) -> CheckFinding:
        if not (gpus := finding.grant.get("budget", {}).get("gpus")):
            return finding
        return replace(
            finding, grant=finding.grant | {"budget": {"gpus": {instead.get(tier, tier): 1 for tier in gpus}}}
        )

    return list(map(moved, findings))


def _is_audited(tenant: Tenant, namespace: str) -> bool:
    entry = tenant.entry(namespace)
    return entry is not None and entry.enforcement == "audit"


def _for_its_namespace(finding: CheckFinding, tenant: Tenant) -> CheckFinding:
    is_ours = finding.rule != dry_runs.INVALID and not finding.rule.startswith("quota/")
    if _is_audited(tenant, finding.namespace) and finding.outcome == "refused" and is_ours:
        return replace(finding, outcome="warning", message=f"once the namespace is enforced: {finding.message}")
    if finding.rule.startswith("budget/") and names.SEPARATOR in finding.namespace:
        name = finding.namespace.partition(names.SEPARATOR)[2]
        advice = f"an owner can raise spec.budget of the Subnamespace {name} in {tenant.name} to the grant"
        return finding.saying(f"{finding.cause}; {advice}", finding.detail)
    return finding
