"""The calls that change tenants: check the request, store it, and make the cluster match."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from platformkit.client import Client
from platformkit.client.batch import each
from platformkit.client.codec import decode
from platformkit.errors import InputError, PlatformkitError, Refused
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import annotation, terminating
from tenancy.api import names
from tenancy.api.platform import NO_PLATFORM
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.results import Applied, TenantResult
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.plan import objection, reserved
from tenancy.reconcile.access import narrow_to_stored
from tenancy.reconcile.contents import misfits
from tenancy.reconcile.converge import Converger, load_originals
from tenancy.reconcile.installation import ensure_installed
from tenancy.reconcile.observe import FEW, observe
from tenancy.reconcile.storage import (
    exists,
    is_stored_as,
    load_platform,
    no_such_tenant,
    store,
    stored_tenant,
    stored_tenants,
)
from tenancy.reconcile.writer import Writer

TIMEOUT = 120.0
_WIDTH = 12  # tenants at once: more only queue at the quota controller, and each wait stays short however long the list
_SUSPENDER = "platformkit-suspend"


@dataclass
class _Job:
    name: str
    tenant: Tenant | None = None
    subnamespaces: list[Subnamespace] = field(default_factory=list)


async def provision(
    client: Client, tenant: Tenant, *, adopt: bool = False, dry_run: bool = False, timeout: float = TIMEOUT
) -> ChangeSet:
    """Create or update one tenant. On return its members can deploy, and its limits hold."""
    return (await apply(client, [tenant], adopt=adopt, dry_run=dry_run, timeout=timeout)).or_raise()


async def create(
    client: Client, tenant: Tenant, *, adopt: bool = False, dry_run: bool = False, timeout: float = TIMEOUT
) -> ChangeSet:
    """Like `provision`, but Refused if the name is another tenant's. Repeating it finishes an interrupted run."""
    run = _Run(client, adopt, dry_run, timeout, create_only=True)
    return (await run.start([_Job(tenant.name, tenant)], None)).or_raise()


async def apply(
    client: Client,
    objects: Sequence[Tenant | Subnamespace],
    *,
    adopt: bool = False,
    dry_run: bool = False,
    timeout: float = TIMEOUT,
    on_result: Callable[[TenantResult], object] | None = None,
) -> Applied:
    """Provision many tenants at once. All input is checked first; after that, one failure does not stop the rest."""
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
    return await _Run(client, adopt, dry_run, timeout).start(list(jobs.values()), on_result)


async def refresh(
    client: Client, tenants: Sequence[str], *, dry_run: bool = False, timeout: float = TIMEOUT
) -> Applied:
    """Make the cluster match these Tenants as they are stored."""
    return await _Run(client, False, dry_run, timeout).start([_Job(name) for name in tenants], None)


async def install(client: Client, extra: Sequence[Manifest] = (), *, dry_run: bool = False) -> Applied:
    """Install or upgrade the platform, with any `extra` objects, and bring every stored tenant up to it."""
    changes = await ensure_installed(client, extra, dry_run=dry_run)
    return Applied(changes, (await refresh(client, list(await stored_tenants(client)), dry_run=dry_run)).tenants)


async def suspend(client: Client, name: str, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Make a tenant read-only and admit no new pod. Running pods stay."""
    return await _set_suspended(client, name, True, timeout)


async def resume(client: Client, name: str, *, timeout: float = TIMEOUT) -> ChangeSet:
    """Undo `suspend`."""
    return await _set_suspended(client, name, None, timeout)


async def _set_suspended(client: Client, name: str, value: bool | None, timeout: float) -> ChangeSet:
    writer, before = Writer(client), await stored_tenant(client, name)
    if before["spec"].get("suspended") != value:
        # A field manager of its own, so that a server-side apply of the tenant's file does not resume it.
        after = await client.patch(Tenant.resource_kind, name, {"spec": {"suspended": value}}, field_manager=_SUSPENDER)
        writer.record("configured", before, after)
    await narrow_to_stored(writer, name, timeout)  # a suspension takes hold even if the rest is refused
    changes = writer.result
    changes.extend((await refresh(client, [name], timeout=timeout)).or_raise())
    return changes


@dataclass
class _Run:
    client: Client
    adopt: bool
    dry_run: bool
    timeout: float
    create_only: bool = False

    async def start(self, jobs: list[_Job], on_result: Callable[[TenantResult], object] | None) -> Applied:
        client, wanted = self.client, [job.name for job in jobs]
        for name in wanted:
            names.check_name(name)
        platform = await load_platform(client)
        if not platform.metadata.uid and await stored_tenants(client):
            platform = await load_platform(client)  # a first run beside this one may have just made both
            if not platform.metadata.uid:
                raise Refused(NO_PLATFORM)
        for tenant in (job.tenant for job in jobs if job.tenant):
            try:
                platform.budget_of(tenant)
            except Refused as error:
                raise InputError(f'tenant "{tenant.name}": {error}') from None
        observed, originals = await asyncio.gather(observe(client, wanted, copies=True), load_originals(client))
        stored, homes = await self._read(wanted, [name for name in wanted if name not in observed[name].namespaces])
        converger = Converger(client, platform, originals, self.timeout)
        refusals = {
            job.name: self._refusal(job, converger, observed[job.name], stored.get(job.name), homes.get(job.name))
            for job in jobs
        }
        # A run that is refused outright changes nothing, not even the install.
        installed = await ensure_installed(client, dry_run=self.dry_run) if not all(refusals.values()) else ChangeSet()
        if not self.dry_run and not platform.metadata.uid:
            converger.platform = await load_platform(client)  # the install has just made it

        async def one(job: _Job) -> TenantResult:
            writer, error = Writer(client, dry_run=self.dry_run), refusals[job.name]
            if not error:
                try:
                    await self._provision(converger, writer, job, observed[job.name], stored.get(job.name))
                    if job.name in homes and not self.dry_run:
                        writer.warnings += await misfits(client, job.name) if self.adopt else []
                except PlatformkitError as failure:
                    error = failure
            result = TenantResult(job.name, writer.result, error)
            if on_result:
                on_result(result)
            return result

        return Applied(installed, await each(one, jobs, width=_WIDTH))

    async def _read(self, tenants: list[str], homeless: list[str]) -> tuple[dict[str, Manifest], dict[str, Manifest]]:
        """The stored Tenants, and the namespaces that stand where a home would go."""
        if len(tenants) > FEW:
            stored = list((await stored_tenants(self.client)).values())
            homes = await self.client.list(NAMESPACES, labels=f"!{names.MANAGED_LABEL}") if homeless else []
        else:
            stored = [obj for obj in await each(lambda n: self.client.find(Tenant.resource_kind, n), tenants) if obj]
            homes = [obj for obj in await each(lambda n: self.client.find(NAMESPACES, n), homeless) if obj]
        return {obj["metadata"]["name"]: obj for obj in stored}, {obj["metadata"]["name"]: obj for obj in homes}

    def _refusal(
        self, job: _Job, converger: Converger, observed: ObservedTenant, stored: Manifest | None, home: Manifest | None
    ) -> PlatformkitError | None:
        if job.tenant is None:
            return None if stored else no_such_tenant(job.name)
        why = reserved(job.name, converger.platform) or (home and objection(home, adopt=self.adopt))
        own_home = observed.namespaces.get(job.name)
        if not stored and own_home and terminating(own_home):
            why = f'namespace "{job.name}" is being deleted; try again once it is gone'
        elif self.create_only and stored and not is_stored_as(job.tenant, stored):
            why = exists(job.name)
        elif not (stored or self.adopt):
            for name, namespace in observed.namespaces.items():
                if not any(
                    json.dumps(owner, ensure_ascii=False) in (annotation(namespace, names.OWNERS_ANNOTATION) or "")
                    for owner in job.tenant.spec.owners
                ):
                    why = f'namespace "{name}" is left from a tenant with other owners; pass --adopt to hand it over'
        return Refused(why) if why else None

    async def _provision(
        self, converger: Converger, writer: Writer, job: _Job, observed: ObservedTenant, stored: Manifest | None
    ) -> None:
        if job.tenant:
            stored = await store(writer, job.tenant, stored, timeout=self.timeout, create_only=self.create_only)
        tenant: Tenant | None = decode(Tenant, stored) if stored and not terminating(stored) else None
        if job.subnamespaces and job.name not in observed.namespaces and not self.dry_run:
            await converger.converge(writer, tenant, observed, adopt=self.adopt)  # they live in the home namespace
            tenant, observed = await converger.read(job.name)
        by_name = {obj["metadata"]["name"]: obj for obj in observed.subnamespaces}
        for subnamespace in job.subnamespaces:
            by_name[subnamespace.name] = await store(
                writer, subnamespace, by_name.get(subnamespace.name), timeout=self.timeout
            )
        observed.subnamespaces = list(by_name.values())
        step = await converger.converge(writer, tenant, observed, adopt=self.adopt)
        if step is None:
            raise Refused(
                f'tenant "{job.name}" is deleted, or being deleted; once it is gone, apply it again to make it anew'
            )
        if step.home_is_terminating:
            raise Refused(f'namespace "{job.name}" is being deleted; run this again once it is gone')
        for subnamespace in job.subnamespaces:
            if why := step.refused.get(names.namespace_name(job.name, subnamespace.name)):
                raise Refused(why)
