"""Create and update tenants: check the request, store it, and make the cluster match."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from platformkit.client import ApiError, Client, Unreachable
from platformkit.client.batch import each
from platformkit.errors import InputError, PlatformkitError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import POLICIES
from tenancy.api import names
from tenancy.api.platform import NO_PLATFORM, Platform, UnknownSetting
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.checking.default_requests import raise_default_requests
from tenancy.installation.install import KINDS_ROLES, OlderInstall, delete_unused_priority_classes, ensure_installed
from tenancy.operations.look_ahead import Outlook, TenantChange, look_ahead, why_not_listed
from tenancy.operations.member_lists import store_members_if_fewer
from tenancy.operations.results import Applied, TenantResult
from tenancy.planning.membership import Members, shares_an_owner
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.plan import why_no_home
from tenancy.reconcile.capsule import leave_capsule
from tenancy.reconcile.convergence import TIMEOUT, converge, revoke_access
from tenancy.reconcile.guard_readiness import server_version, untested_note
from tenancy.reconcile.observe import load_originals, observe, observe_missing_namespaces, observe_own_objects
from tenancy.reconcile.storage import exists, is_stored_as, load_platform, no_such_tenant, store, stored_tenants
from tenancy.reconcile.tenant import TenantReconciler
from tenancy.reconcile.writer import Writer

_WIDTH = 12  # tenants at once: more only queue at the quota controller, and each wait stays short however long the list


@dataclass
class _Job:
    name: str
    tenant: Tenant | None = None
    subnamespaces: list[Subnamespace] = field(default_factory=list)
    stored: Manifest | None = None
    """The Tenant as it was when the run began."""
    was_written: bool = False
    error: PlatformkitError | None = None
    """What stops the Tenant from being stored at all."""


async def provision(
    client: Client,
    tenant: Tenant,
    *,
    adopt: bool = False,
    dry_run: bool = False,
    force: bool = False,
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """Create or update one tenant. On return its members can deploy, and its limits hold."""
    return (await apply(client, [tenant], adopt=adopt, dry_run=dry_run, force=force, timeout=timeout)).or_raise()


async def create(
    client: Client,
    tenant: Tenant,
    *,
    adopt: bool = False,
    dry_run: bool = False,
    force: bool = False,
    timeout: float = TIMEOUT,
) -> ChangeSet:
    """Like `provision`, but Refused if the name is another tenant's. Repeating it finishes an interrupted run."""
    run = _Run(client, adopt, dry_run, timeout, force, create_only=True)
    return (await run.start([_Job(tenant.name, tenant)])).or_raise()


async def apply(
    client: Client,
    objects: Sequence[Tenant | Subnamespace],
    *,
    adopt: bool = False,
    dry_run: bool = False,
    force: bool = False,
    timeout: float = TIMEOUT,
    on_result: Callable[[TenantResult], object] | None = None,
) -> Applied:
    """Provision many tenants at once. All input is checked first; after that, one failure does not stop the rest.

    Only with `force` is a namespace of `spec.namespaces` first enforced although its workloads would be refused.
    """
    jobs: dict[str, _Job] = {}
    given = set()
    for obj in objects:
        if (key := (obj.kind, obj.namespace if isinstance(obj, Subnamespace) else None, obj.name)) in given:
            raise InputError(f'{obj.kind} "{obj.name}" is given twice; keep one')
        given.add(key)
        if isinstance(obj, Tenant):
            jobs.setdefault(obj.name, _Job(obj.name)).tenant = obj
        else:
            jobs.setdefault(obj.namespace or "", _Job(obj.namespace or "")).subnamespaces.append(obj)
    _check_listed_once([job.tenant for job in jobs.values() if job.tenant])
    return await _Run(client, adopt, dry_run, timeout, force, on_result=on_result).start(list(jobs.values()))


async def refresh(
    client: Client,
    tenants: Sequence[str],
    *,
    dry_run: bool = False,
    timeout: float = TIMEOUT,
    on_result: Callable[[TenantResult], object] | None = None,
) -> Applied:
    """Make the cluster match these Tenants as they are stored."""
    return await _Run(client, False, dry_run, timeout, on_result=on_result).start([_Job(name) for name in tenants])


async def install(
    client: Client, extra: Sequence[Manifest] = (), *, dry_run: bool = False, force: bool = False
) -> Applied:
    """Install or upgrade the platform, with any `extra` objects, and bring every stored tenant up to it.

    What Helm or GitOps has written is changed only with `force`.
    """
    changes = await ensure_installed(client, extra, dry_run=dry_run, force=force, upgrade=True)
    if note := untested_note(await server_version(client)):
        changes.warnings.append(f"{note}; run `platformkit verify` to see that isolation holds")
    jobs = [_Job(name) for name in await stored_tenants(client)]
    applied = await _Run(client, False, dry_run, TIMEOUT, after_install=True).start(jobs)
    changes.extend(applied.installed)
    return Applied(changes, applied.tenants)


async def refresh_others(client: Client, done: Collection[str] = ()) -> ChangeSet:
    """After a kind was offered to all tenants, so that every quota counts it. A failure is only a warning."""
    try:
        others = sorted((await stored_tenants(client)).keys() - set(done))
        results = (await refresh(client, others)).tenants if others else []
    except (ApiError, Refused) as error:
        return ChangeSet(
            warnings=[f"with no controller, quotas count the kind only after `platformkit install`: {error}"]
        )
    failed = [f"{result.tenant} was not brought up to date: {result.error}" for result in results if result.error]
    return ChangeSet([change for result in results for change in result.changes.changed], failed)


async def apply_saved(
    client: Client,
    tenants: Sequence[Tenant],
    *,
    adopt: bool,
    dry_run: bool,
    force: bool,
    on_result: Callable[[TenantResult], object],
) -> Applied:
    """Like `apply`, for a restore. An entry that does not fit waits: the approval that made room comes later."""
    run = _Run(client, adopt, dry_run, TIMEOUT, force, entries_may_wait=True, on_result=on_result)
    return await run.start([_Job(tenant.name, tenant) for tenant in tenants])


@dataclass
class _Run:
    client: Client
    adopt: bool
    dry_run: bool
    timeout: float
    force: bool = False
    create_only: bool = False
    after_install: bool = False
    entries_may_wait: bool = False
    on_result: Callable[[TenantResult], object] | None = None
    _is_older_install: bool = field(default=False, init=False)

    async def start(self, jobs: list[_Job]) -> Applied:
        for job in jobs:
            names.check_name(job.name)
        try:
            return await self._run(jobs)
        except (InputError, Unreachable):
            raise
        except PlatformkitError as error:
            with contextlib.suppress(PlatformkitError):
                await self._read_stored(jobs)
            if revoked := [job.name for job in jobs if await self._revoke_anyway(job, Writer(self.client))]:
                raise Refused(f"{error}. Access was taken away all the same in {', '.join(revoked)}") from error
            raise

    async def _run(self, jobs: list[_Job]) -> Applied:
        client = self.client
        wanted = [job.name for job in jobs]
        observed, originals = await asyncio.gather(observe(client, wanted, copies=True), load_originals(client))
        await self._read_stored(jobs)
        platform = await self._platform()
        for job in jobs:
            _check_settings(job, platform)
        given = [(job.tenant.to_manifest(), observed[job.name]) for job in jobs if job.tenant]
        await observe_missing_namespaces(client, given)
        await observe_own_objects(client, list(observed.values()))
        for job in jobs:
            job.error = self._refusal(job, platform, observed[job.name])
        installed = ChangeSet()
        if not (self.after_install or all(job.error for job in jobs)):  # a run that is refused installs nothing
            installed = await self._install(jobs)
            if not self.dry_run and (installed.changed or not platform.metadata.uid):
                platform = await load_platform(client)  # the install has just made it, or added to what it can do
        can_judge = not (self.dry_run and any(change.kind == POLICIES.kind for change in installed.changed))
        changes = [self._change(job, observed[job.name]) for job in jobs if job.tenant and not job.error]
        outlooks = await look_ahead(
            client, platform, changes, dry_run=self.dry_run, force=self.force, can_judge=can_judge
        )
        installed.warnings += await self._leave_capsule(observed.values())
        reconciler = TenantReconciler(client, platform, originals, self.adopt, self.timeout)

        async def one(job: _Job) -> TenantResult:
            writer = Writer(client, dry_run=self.dry_run)
            outlook = outlooks.get(job.name, Outlook())
            error = job.error or outlook.refusal
            try:
                if not error:
                    await self._provision(reconciler, writer, job, observed[job.name])
            except PlatformkitError as failure:
                error = failure
            if error:
                await self._revoke_anyway(job, writer)
            writer.warnings += outlook.warnings
            result = TenantResult(job.name, writer.result, error)
            if self.on_result:
                self.on_result(result)
            return result

        results = await each(one, jobs, width=_WIDTH)
        if self.after_install or any(change.action == "deleted" for one in results for change in one.changes):
            installed.extend(await delete_unused_priority_classes(client, platform, dry_run=self.dry_run))
        offers_kinds = any(change.name in KINDS_ROLES for change in installed.changed)
        if offers_kinds and not self.dry_run:
            installed.extend(await refresh_others(client, wanted))
        return Applied(installed, results)

    async def _install(self, jobs: list[_Job]) -> ChangeSet:
        """Work on Tenants that are stored already, such as a removal or a suspension, does not wait for an upgrade."""
        try:
            return await ensure_installed(self.client, dry_run=self.dry_run)
        except OlderInstall as error:
            if any(job.tenant for job in jobs):
                raise
            self._is_older_install = True
            return ChangeSet(warnings=[str(error)])

    async def _leave_capsule(self, observed: Iterable[ObservedTenant]) -> list[str]:
        """For namespaces that an earlier release adopted. Returns warnings: a failure here holds up no tenant."""
        writer = Writer(self.client, dry_run=self.dry_run)
        adopted = [name for one in observed for name in one.adopted_namespaces() if name in one.namespaces]
        try:
            await leave_capsule(writer, adopted)
        except ApiError as error:
            writer.warnings.append(
                f"Capsule may still list adopted namespaces, and delete them with its Tenants: {error}"
            )
        return writer.warnings

    async def _read_stored(self, jobs: list[_Job]) -> None:
        stored = await stored_tenants(self.client, [job.name for job in jobs])
        for job in jobs:
            job.stored = stored.get(job.name)

    async def _platform(self) -> Platform:
        platform = await load_platform(self.client)
        if not (platform.metadata.uid or self.after_install) and await stored_tenants(self.client):
            platform = await load_platform(self.client)  # a first run beside this one may have just made both
            if not platform.metadata.uid:
                raise Refused(NO_PLATFORM)
        return platform

    def _refusal(self, job: _Job, platform: Platform, observed: ObservedTenant) -> PlatformkitError | None:
        """What stops a Tenant from being stored at all."""
        if job.tenant is None:
            return None if job.stored else no_such_tenant(job.name)
        why = why_no_home(job.tenant, platform, observed, adopt=self.adopt)
        if job.tenant.spec.namespaces and not why:
            why = why_not_listed(self._change(job, observed), platform, may_wait=self.entries_may_wait)
        if not job.stored and observed.is_terminating(job.name):
            why = f'namespace "{job.name}" is being deleted; try again once it is gone'
        elif self.create_only and job.stored and not is_stored_as(job.tenant, job.stored):
            why = exists(job.name)
        elif not (job.stored or self.adopt):
            for name, namespace in observed.namespaces.items():
                if not shares_an_owner(namespace, Members.of(job.tenant)):
                    why = f'namespace "{name}" is left from a tenant with other owners; pass --adopt to hand it over'
        return Refused(why) if why else None

    def _change(self, job: _Job, observed: ObservedTenant) -> TenantChange:
        assert job.tenant
        return TenantChange(job.tenant, job.stored, observed, self.adopt)

    async def _provision(
        self, reconciler: TenantReconciler, writer: Writer, job: _Job, observed: ObservedTenant
    ) -> None:
        stored = job.stored
        if job.tenant:
            stored = await store(
                writer,
                job.tenant,
                stored,
                timeout=self.timeout,
                create_only=self.create_only,
                prune_metadata=not self.create_only,
            )
            job.was_written = True
        if job.subnamespaces and job.name not in observed.namespaces and not self.dry_run:
            await converge(reconciler, writer, stored, observed)  # they live in the home namespace
            stored, observed = await reconciler.read(job.name)
        by_name = {obj["metadata"]["name"]: obj for obj in observed.subnamespaces}
        for request in job.subnamespaces:
            live = by_name.get(request.name)
            by_name[request.name] = await store(writer, request, live, timeout=self.timeout, prune_metadata=True)
        observed.subnamespaces = list(by_name.values())
        final = await converge(reconciler, writer, stored, observed)
        if not self._is_older_install and await raise_default_requests(writer, final, reconciler.platform):
            final = await converge(reconciler, writer, *await reconciler.read(job.name))
        if final.split is None:
            if self.after_install:
                return  # its access has ended, which is all that an install can do for it
            raise Refused(
                f'tenant "{job.name}" is deleted, or being deleted; once it is gone, apply it again to make it anew'
            )
        if final.observed.is_terminating(job.name):
            raise Refused(f'namespace "{job.name}" is being deleted; run this again once it is gone')
        for request in job.subnamespaces:
            if why := final.split.refused.get(names.namespace_name(job.name, request.name)):
                raise Refused(why)
        if refused := final.unmet_entries()[0]:
            raise Refused("; ".join(refused))

    async def _revoke_anyway(self, job: _Job, writer: Writer) -> bool:
        """After a failure, still store the members and take access away, if that was asked. True if it was."""
        if self.dry_run or self.create_only or not job.stored:
            return False
        with contextlib.suppress(PlatformkitError):
            if job.tenant and not job.was_written:
                await store_members_if_fewer(writer, job.tenant, job.stored)
            await revoke_access(writer, job.name, self.timeout)
            return bool(writer.result.changed)
        return False


def _check_settings(job: _Job, platform: Platform) -> None:
    """A profile or tier that the Platform lacks is bad input, unless the stored Tenant has it already."""
    try:
        if job.tenant:
            platform.budget_of(job.tenant)
    except UnknownSetting as error:
        before: object = job.stored
        after: object = job.tenant and job.tenant.to_manifest()
        for step in error.path:
            before = before.get(step) if isinstance(before, dict) else None
            after = after.get(step) if isinstance(after, dict) else None
        if job.stored is None or before != after:
            raise InputError(f'tenant "{job.name}": {error}') from None


def _check_listed_once(tenants: Sequence[Tenant]) -> None:
    holders = {tenant.name: tenant.name for tenant in tenants}
    for tenant in tenants:
        for entry in tenant.spec.namespaces:
            if (holder := holders.setdefault(entry.name, tenant.name)) != tenant.name:
                raise InputError(
                    f'tenants "{holder}" and "{tenant.name}" both ask for namespace "{entry.name}"; keep one'
                )
