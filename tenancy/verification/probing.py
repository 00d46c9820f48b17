"""Sends the guards' probes as dry runs, as an owner of the tenant."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

import orjson

from platformkit.client import ApiError, Client, Forbidden, Unauthorized
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import POLICIES
from rbac import Access, Question, Subject
from tenancy.api.tenant import Tenant
from tenancy.guards import samples
from tenancy.guards.host_probes import host_probes
from tenancy.guards.probes import ANY_WRITE, Probe, Write, probes, send
from tenancy.planning.hosts import host_suffix
from tenancy.planning.settings import allowed_domains
from tenancy.verification.findings import RANK, REAPPLY, Finding, Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.snapshot import Snapshot
from tenancy.verification.verdicts import Reply, judge

_SUSPENDED = Probe(
    "suspended",
    "suspension",
    ANY_WRITE,
    'cannot create resource "configmaps"|platformkit-suspension',
    ANY_WRITE,
    control_as_admin=True,
)
# The server's own configuration can exempt a namespace or a user from Pod Security, and any authorizer can exempt a
# user from the guards on our objects. No read shows either.
_EVERYWHERE = ("privileged", "managed-label")


async def keeps_endpoints(client: Client) -> bool:
    """Whether the endpoints guard takes the caller for a controller: it may write them everywhere, but not do all."""

    async def may(verb: str, resource: str, group: str) -> bool:
        spec = {"resourceAttributes": {"verb": verb, "resource": resource, "group": group}}
        review: Manifest = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec}
        return bool((await client.create(review))["status"]["allowed"])

    return not await may("*", "*", "*") and await may("update", "endpoints", "")


@dataclass(frozen=True)
class Prober:
    client: Client
    cluster: Snapshot
    grants: Grants
    admin_keeps_endpoints: bool
    _held: set[str] = field(default_factory=set)

    async def check(self, tenant: Tenant, *, as_rendered: bool, brief: bool = False) -> AsyncIterator[Finding]:
        """A finding for each probe in each namespace. Without impersonation, only for those that bind every caller.

        `brief` leaves out most of those that have held in another namespace.
        """
        problems: dict[Subject, str | None] = {}
        for namespace in self.cluster.namespaces_of(tenant.name):
            if self.cluster.is_audited(tenant.name, namespace):
                continue  # no guard holds there, as another finding says
            owners = self.cluster.members(tenant.name, namespace).by_role["owner"]
            owner, exemption = self._least_privileged(owners or tenant.members()["owner"])
            # Naming any group for a service account would drop the ones that the server gives it.
            member = self.client.impersonate(owner.user, owner.groups if owner.kind == "Group" else ())
            if owner not in problems:
                problems[owner] = await _impersonation_problem(member, owner)
                if problems[owner]:
                    message = f"{problems[owner]}, so the guards that exempt an admin were not tried"
                    fix = "run it with the right to impersonate, on a connection that passes Impersonate-* headers on"
                    yield Finding("guard", Outcome.UNKNOWN, message, (tenant.name,), fix=fix)
            table = self._probes(self.cluster.config(tenant.name, namespace).tenant, namespace, owner)
            if problems[owner] or not owners:
                table = [replace(probe, role="admin") for probe in table if not probe.exempts_admin]
            elif brief and not (exemption or self._has_own_wide_grant(owner)):
                table = [p for p in table if p.lifted_by or p.name in _EVERYWHERE or p.name not in self._held]
            replies = await self._send([probe for probe in table if not probe.lifted_by], member, namespace)
            for probe in table:
                finding = Finding(f"guard/{probe.name}", Outcome.LIFTED, probe.lifted_by, (tenant.name,), namespace)
                finding = replace(finding, benchmarks=probe.benchmarks)
                if probe.lifted_by:
                    yield replace(finding, object=f"Tenant/{tenant.name}")
                    continue
                verdict = judge(probe, *replies[probe.name], as_rendered=as_rendered)
                if verdict.outcome is Outcome.HOLDS and probe is not _SUSPENDED:
                    self._held.add(probe.name)
                who = "an admin" if probe.role == "admin" else str(owner)
                finding = replace(
                    finding,
                    outcome=verdict.outcome,
                    message=f"{probe.name}, as {who} in {namespace}: {verdict.message}",
                    object=f"{POLICIES.kind}/{probe.policy}" if probe.policy else None,
                    held_by=verdict.held_by,
                )
                if finding.outcome is not Outcome.BREACHED:
                    yield finding
                elif exemption and probe.exempts_admin:
                    yield replace(finding, outcome=exemption.outcome, object=exemption.object, fix=exemption.fix)
                else:
                    yield replace(finding, fix=REAPPLY)

    def _probes(self, tenant: Tenant, namespace: str, owner: Subject) -> list[Probe]:
        if tenant.spec.suspended:
            return [_SUSPENDED]
        limit_ranges = self.cluster.limit_ranges.get(namespace, ())
        platform = self.cluster.platform
        level = self.cluster.observed[tenant.name].request_level(namespace)
        writable = [
            kind
            for kind in self.cluster.kinds_with_hosts
            if any(
                self.cluster.bindings.allowing(Question(owner, Access("create", kind.plural, kind.group), namespace))
            )
        ]
        suffix = host_suffix(f"{samples.NAME}-2", platform)
        more = host_probes(writable, next(iter(allowed_domains(tenant, platform)), None), suffix and f"web{suffix}")
        return probes(
            *(tenant, platform, namespace, limit_ranges),
            admin_keeps_endpoints=self.admin_keeps_endpoints,
            requests=level,
            has_dra=self.cluster.has_dra,
            more=more,
        )

    async def _send(self, table: list[Probe], member: Client, namespace: str) -> dict[str, tuple[Reply, Reply]]:
        """The replies to each probe's attempt and control. Most probes share their control, which is sent once."""
        writes: dict[bytes, tuple[Client, Write]] = {}

        def queue(write: Write, as_admin: bool) -> bytes:
            key = orjson.dumps([as_admin, write])
            writes[key] = (self.client if as_admin else member, write)
            return key

        async def reply(key: bytes) -> Reply:
            try:
                return await send(*writes[key], namespace)
            except Unauthorized:
                raise
            except ApiError as error:
                return error.with_traceback(None)

        attempts = [queue(probe.attempt, probe.role == "admin") for probe in table]
        controls = [queue(probe.control, probe.role == "admin" or probe.control_as_admin) for probe in table]
        replies = dict(zip(writes, await each(reply, writes), strict=True))
        return {
            probe.name: (replies[attempt], replies[control])
            for probe, attempt, control in zip(table, attempts, controls, strict=True)
        }

    def _has_own_wide_grant(self, owner: Subject) -> bool:
        """Several guards exempt whoever holds some right cluster-wide, and an accepted grant fails no other check."""
        held = self.cluster.bindings.held_by(owner, None)
        return any(finding.tenants for binding in held for finding in self.grants.verdicts(binding, owner))

    def _least_privileged(self, owners: list[Subject]) -> tuple[Subject, Finding | None]:
        """An owner to act as. If even that one is exempt from guards, also the finding on the grant that does it."""
        bindings = self.cluster.bindings

        def exemptions(owner: Subject) -> list[Finding]:
            questions = (Question(owner, Access(verb, "namespaces")) for verb in ("patch", "update"))
            exempting = [binding for question in questions for binding in bindings.allowing(question)]
            return [finding for binding in exempting for finding in self.grants.verdicts(binding, owner)]

        def privilege(owner: Subject) -> tuple[int, int]:
            wide = [finding for held in bindings.held_by(owner, None) for finding in self.grants.verdicts(held, owner)]
            return len(exemptions(owner)), len(wide)

        owner = min(owners, key=privilege)
        return owner, min(exemptions(owner), key=lambda finding: RANK[finding.outcome], default=None)


async def _impersonation_problem(member: Client, owner: Subject) -> str | None:
    """Ask the server who `member` is: a proxy in front of it may drop the headers, or put in its own."""
    try:
        seen = await member.whoami()
    except Forbidden as error:
        return f"it could not act as {owner} ({error})"
    if seen.get("username") != owner.user:
        return f"a request as {owner} reached the API server as {seen.get('username')}"
    if owner.kind == "Group" and owner.name not in seen.get("groups", ()):
        return f"a request as {owner} reached the API server without that group"
    return None
