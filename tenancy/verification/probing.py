"""Dry-run writes as a member. A refusal counts only for the right reason, and beside a control that passes."""

import re
from dataclasses import replace

import orjson

from platformkit.client import AlreadyExists, ApiError, Client, Forbidden, Unauthorized
from platformkit.client.batch import each
from platformkit.model import ConfigMap
from platformkit.model.kinds import POLICIES
from rbac import Access, Question, Subject
from tenancy.api.tenant import Tenant
from tenancy.guards import samples
from tenancy.guards.probes import Probe, Write, probes, send
from tenancy.verification.findings import RANK, Finding, Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.namespaces import REAPPLY
from tenancy.verification.snapshot import Snapshot

_OVER_QUOTA = "exceeded quota"
_BY_RIGHTS = ("fence", "rights")
"""The guards that exempt a caller with cluster-wide rights."""
_ANY_WRITE = Write("create", ConfigMap.resource_kind, body=samples.manifest("v1", "ConfigMap"))
_SUSPENDED = Probe(
    "suspended",
    "suspension",
    _ANY_WRITE,
    'cannot create resource "configmaps"|read-only until',
    _ANY_WRITE,
    control_as_admin=True,
)


async def check_guards(
    client: Client, cluster: Snapshot, grants: Grants, tenant: Tenant, namespace: str
) -> list[Finding]:
    owner, privilege = _least_privileged(cluster, grants, tenant)
    # Naming any group for a service account would drop the ones that the server gives it.
    member = client.impersonate(owner.user, owner.groups if owner.kind == "Group" else ())
    table = [_SUSPENDED] if tenant.spec.suspended else probes(tenant, cluster.platform, namespace)

    writes: dict[bytes, tuple[Client, Write]] = {}

    def plan(write: Write, as_admin: bool) -> bytes:
        key = orjson.dumps([as_admin, write])  # most probes share their control
        writes[key] = (client if as_admin else member, write)
        return key

    async def attempt(key: bytes) -> ApiError | None:
        try:
            await send(*writes[key], namespace)
        except Unauthorized:
            raise
        except ApiError as error:
            if isinstance(error, Forbidden) and "cannot impersonate" in error.message:
                raise
            return error.with_traceback(None)
        return None

    keys = {
        probe.name: (
            plan(probe.attempt, probe.role == "admin"),
            plan(probe.control, probe.role == "admin" or probe.control_as_admin),
        )
        for probe in table
        if not probe.lifted
    }
    errors = dict(zip(writes, await each(attempt, writes), strict=True))
    findings, lifted = [], ", ".join(dict.fromkeys(probe.guard for probe in table if probe.lifted))
    for probe in table:
        who = "an admin" if probe.role == "admin" else str(owner)
        policy = f"{POLICIES.kind}/{probe.policy}" if probe.policy else None
        finding = Finding(f"guard/{probe.name}", Outcome.LIFTED, "", (tenant.name,), namespace, policy)
        finding = replace(finding, benchmarks=probe.benchmarks)
        if probe.lifted:
            finding = replace(finding, message=f"spec.allow lifts guards on {lifted}", object=f"Tenant/{tenant.name}")
        else:
            outcome, words = judge(probe, *(errors[key] for key in keys[probe.name]))
            finding = replace(finding, outcome=outcome, message=f"{probe.name}, as {who} in {namespace}: {words}")
        if finding.outcome is Outcome.BREACHED:
            finding = replace(finding, fix=REAPPLY)
            if privilege and (probe.guard in _BY_RIGHTS or probe.control_as_admin):
                finding = replace(finding, outcome=privilege.outcome, object=privilege.object, fix=privilege.fix)
        findings.append(finding)
    return findings


def judge(probe: Probe, attempt: ApiError | None, control: ApiError | None) -> tuple[Outcome, str]:
    if attempt is None:
        return Outcome.BREACHED, "it was admitted"
    if attempt.status in (403, 422) and re.search(probe.refusal, attempt.message, re.DOTALL):
        if _passed_admission(control):
            return Outcome.HOLDS, "it was refused, and its control passed"
        return Outcome.UNKNOWN, f"it was refused, but so was its control: {control}"
    if _passed_admission(attempt) and _OVER_QUOTA not in probe.refusal:
        return Outcome.BREACHED, f"it got past the guards, and was stopped only by chance: {attempt}"
    return Outcome.UNKNOWN, f"it failed for another reason: {attempt}"


def _passed_admission(error: ApiError | None) -> bool:
    """The quota is asked after every guard, and storage after that. So a tenant that is full can still be proved."""
    if error is None or isinstance(error, AlreadyExists):
        return True
    return error.status == 403 and bool(re.search(f"is forbidden: ({_OVER_QUOTA}|failed quota): ", error.message))


def _least_privileged(cluster: Snapshot, grants: Grants, tenant: Tenant) -> tuple[Subject, Finding | None]:
    """An owner to act as. If every one has cluster-wide rights, also the verdict on those."""
    held = {
        owner: [v for binding in cluster.bindings.held_by(owner, None) for v in grants.verdicts(binding, owner)]
        for owner in tenant.members()["owner"]
    }
    owner = min(held, key=lambda candidate: len(held[candidate]))
    # A right to read exempts nobody, and must not excuse a guard that is gone.
    keeper = [
        verdict
        for binding in cluster.bindings.allowing(Question(owner, Access("patch", "namespaces")))
        for verdict in grants.verdicts(binding, owner)
    ]
    return owner, min(keeper, key=lambda verdict: RANK[verdict.outcome], default=None)
