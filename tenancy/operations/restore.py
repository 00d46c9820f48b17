"""Puts a backup's objects into a cluster. It makes what is missing, so a second run finishes an interrupted one.

What exists is left as it is: an old backup must not let a removed member back in, or undo a later change.
"""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from platformkit.client import (
    AlreadyExists,
    ApiError,
    Client,
    Forbidden,
    NotFound,
    Unauthorized,
    UnknownKind,
    Unreadable,
)
from platformkit.client.codec import decode
from platformkit.client.retries import each
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest, Resource
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import key_of, label
from platformkit.model.patch import merge_patch
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.guards.self_service import MEMBERS
from tenancy.installation import gitops
from tenancy.installation.install import ensure_installed
from tenancy.installation.off_boarding import follow_off_boarded
from tenancy.operations.backup import AT_HOME, classes_by_kind, is_among
from tenancy.operations.provisioning import apply_saved, refresh
from tenancy.operations.results import Applied, TenantResult
from tenancy.operations.suspension import mark_suspended
from tenancy.planning.expiry import predates, recorded_end, spell_time, time_of
from tenancy.planning.grants import removed_by_admin
from tenancy.planning.membership import Members, given_roles, member_name
from tenancy.planning.ownership import namespace_for, tenant_of
from tenancy.reconcile.observe import observe
from tenancy.reconcile.off_boarded import OffBoarded, edit_off_boarded
from tenancy.reconcile.storage import is_stored_as, stored_platform, stored_tenants
from tenancy.reconcile.writer import Writer

_DIFFERS = "{} differs from the backup, and was left as it is"
_OVERWRITE = f"{_DIFFERS}; --overwrite puts the backup's in its place"


@dataclass
class _Job:
    saved: Manifest
    writer: Writer
    objects: list[Manifest] = field(default_factory=list)
    """The others of the backup that are this tenant's."""
    error: PlatformkitError | None = None
    """Of its last pass, which a later one may mend."""
    refusals: list[str] = field(default_factory=list)


@dataclass
class Restore:
    client: Client
    dry_run: bool = False
    overwrite: bool = False
    """Also give the Platform and the Tenants that exist the backup's specs."""
    adopt: bool = False
    force: bool = False
    progress: Callable[[], object] = lambda: None
    """Called once for each tenant that is provisioned."""
    workloads: Sequence[type[Resource]] = ()
    _before: dict[str, Manifest] = field(init=False, default_factory=dict)
    """Tenants' namespaces as the run found them. They outlast our objects, and know what was decided since."""

    async def run(self, objects: Sequence[Manifest], extra: Sequence[Manifest] = ()) -> Applied:
        """`objects` are from `read_backup`, and `extra` is installed with the platform."""
        labelled = await self.client.list(NAMESPACES, labels=names.TENANT_LABEL)
        self._before = {one["metadata"]["name"]: one for one in labelled}
        shared = Writer(self.client, dry_run=self.dry_run)
        saved = next((copy.deepcopy(obj) for obj in objects if obj["kind"] == "Platform"), None)
        off_boarded = saved["metadata"].get("annotations", {}).pop(names.OFF_BOARDED_ANNOTATION, "") if saved else ""
        # Before the install if it can be: one that Helm or GitOps writes is not complete without it.
        platform = await self._platform(shared, saved)
        installed = await ensure_installed(self.client, extra, dry_run=self.dry_run, saved_platform=saved)
        if not self.dry_run:
            platform = await self._platform(shared, saved)
            if shared.result.changed:  # the install follows the Platform
                installed.extend(await ensure_installed(self.client, extra))
        if off_boarded:
            await _off_board_again(shared, off_boarded.splitlines())
        jobs = {obj["metadata"]["name"]: self._job(obj) for obj in objects if obj["kind"] == "Tenant"}
        holders = {name: tenant for tenant, job in jobs.items() for name in _namespaces(job.saved)}
        holders |= {name: tenant for tenant, job in jobs.items() for name in _held(job.saved)}
        outside: list[Manifest] = []
        for obj in (obj for obj in objects if "namespace" in obj["metadata"]):
            namespace = obj["metadata"]["namespace"]
            holder = jobs.get(holders.get(namespace, namespace.partition(names.SEPARATOR)[0]))
            (holder.objects if holder else outside).append(obj)

        can_plan = not (self.dry_run and shared.result.changed)
        going = await self._tenants(jobs, platform, can_plan=can_plan)
        # Room goes to the oldest request, so approvals and the Subnamespaces that had a slice come first.
        await self._round(going, lambda obj: obj["kind"] in AT_HOME and not _was_waiting(obj))
        await self._round(going, _was_waiting)
        await self._round(going, lambda obj: obj["kind"] not in AT_HOME)
        refusals = [await self._refusal_of(shared, obj, None) for obj in outside]
        shared.warnings += filter(None, refusals)
        installed.changes = [change for change in installed if change.kind != "Platform" or not saved]
        installed.extend(shared.result)
        return Applied(
            installed=installed,
            tenants=[
                TenantResult(tenant=name, changes=job.writer.result, error=_error(job)) for name, job in jobs.items()
            ],
        )

    def _job(self, saved: Manifest) -> _Job:
        return _Job(saved, Writer(self.client, dry_run=self.dry_run))

    async def _platform(self, writer: Writer, saved: Manifest | None) -> Platform:
        """Returns the one that holds afterwards."""
        if saved is None:
            return await stored_platform(self.client)
        wanted = Platform.from_manifest(saved)
        try:
            live = await self.client.get(Platform.resource_kind, "default")
        except NotFound:
            with contextlib.suppress(NotFound):  # nor is there a CRD yet, and the install makes both
                if not self.dry_run:
                    await self.client.create(saved)
            writer.record("created", None, saved)
            return wanted
        if _same_spec(Platform, live, saved):
            writer.record("unchanged", live, saved)
        elif gitops.is_in_git(live):
            writer.warnings.append(f"{_DIFFERS.format('the Platform')}, as Helm or GitOps writes it")
        elif self.overwrite or _is_blank(live):
            given = {key: saved["metadata"][key] for key in ("labels", "annotations") if key in saved["metadata"]}
            await writer.patch(live, {"metadata": given, "spec": merge_patch(live.get("spec", {}), saved["spec"])})
            return wanted
        else:
            writer.warnings.append(_OVERWRITE.format("the Platform"))
        return await stored_platform(self.client)

    async def _tenants(self, jobs: dict[str, _Job], platform: Platform, *, can_plan: bool) -> dict[str, _Job]:
        """Store and provision them. Returns those whose other objects may follow."""
        stored = await stored_tenants(self.client)
        going, written = {}, []
        for name, job in jobs.items():
            try:
                tenant = decode(Tenant, _written(job.saved))
                if had := [one for one in (name, *_namespaces(job.saved)) if one in names.DNS_ENDINGS]:
                    tenant.metadata.annotations[names.RESTORED_ANNOTATION] = ",".join(dict.fromkeys(had))
                if await self._is_to_write(job, tenant, stored.get(name)):
                    platform.budget_of(tenant)
                    written.append(tenant)
                going[name] = job
            except Unreadable as error:
                job.error = Refused(f"{error}; correct that in the file, and restore again")
            except Refused as error:
                job.error = error
        if not can_plan:  # the cluster has not the settings that they would be planned by
            for tenant in written:
                live = stored.get(tenant.name)
                jobs[tenant.name].writer.record("configured" if live else "created", live, jobs[tenant.name].saved)
            return going
        if written:
            options = {"adopt": self.adopt, "force": self.force, "dry_run": self.dry_run}
            # One that lists another's namespace comes last, or it could get there first.
            held = {namespace: name for name, job in jobs.items() for namespace in _held(job.saved)}
            last = [one for one in written if any(held.get(e.name, one.name) != one.name for e in one.spec.namespaces)]
            for batch in filter(None, ([one for one in written if one not in last], last)):
                _note(jobs, await apply_saved(self.client, batch, on_result=self._advance, **options))
        if kept := sorted(going.keys() - {tenant.name for tenant in written}):
            _note(jobs, await refresh(self.client, kept, dry_run=self.dry_run, on_result=self._advance))
        return going

    def _advance(self, _: TenantResult) -> None:
        self.progress()

    async def _is_to_write(self, job: _Job, tenant: Tenant, live: Manifest | None) -> bool:
        if live is None:
            home = self._before.get(tenant.name)
            if home and label(home, names.STATE_LABEL) == "suspended" and not tenant.spec.suspended:
                job.writer.warnings.append(f"{tenant.name} was suspended since the backup, and stays so")
                tenant.spec.suspended = True
            return True
        is_made_since = live["metadata"]["uid"] != job.saved["metadata"].get("uid")
        if _owners(live).isdisjoint(_owners(job.saved)) and (is_made_since or not self.overwrite):
            raise Refused("a Tenant of this name has other owners now, so nothing of the backup was given to it")
        # Git does not hold a suspension, so a Tenant that came back from there has lost it.
        if tenant.spec.suspended and is_made_since and not live["spec"].get("suspended"):
            await mark_suspended(job.writer, live, True)
        if is_stored_as(tenant, live):
            return False
        if not self.overwrite:
            job.writer.warnings.append(_OVERWRITE.format(f"Tenant {tenant.name}"))
        return self.overwrite

    async def _round(self, jobs: dict[str, _Job], selects: Callable[[Manifest], bool]) -> None:
        """Write some of each tenant's objects, and bring the tenants in line with them."""
        selected = defaultdict(list)
        for name, job in jobs.items():
            for obj in filter(selects, job.objects):
                selected[name].append(obj)
        if not selected:
            return
        stored = await stored_tenants(self.client, list(selected))
        observed = await observe(self.client, list(selected), access_only=True)

        async def write(name: str) -> bool:
            job, tenant = jobs[name], stored.get(name)
            if not (tenant or self.dry_run):
                return False  # its error says why
            before = len(job.writer.result.changed)
            removed = removed_by_admin(tenant or job.saved, observed[name]).keys() | observed[name].off_boarded
            for obj in sorted(selected[name], key=lambda obj: obj["kind"]):
                if (
                    obj["kind"] == "Membership"
                    and is_among(obj["spec"]["subject"], removed)
                    and not await self._find(obj)
                ):
                    job.writer.warnings.append(f"{_title(obj)} is left out, as an admin has removed its subject")
                elif refusal := await self._refusal_of(job.writer, obj, tenant or job.saved):
                    is_declared = obj["metadata"]["namespace"] in _declared(job)
                    (job.refusals if is_declared else job.writer.warnings).append(refusal)
            return any(change.kind in AT_HOME for change in job.writer.result.changed[before:])

        changed = [name for name, wrote in zip(selected, await each(write, selected), strict=True) if wrote]
        if changed and not self.dry_run:
            _note(jobs, await refresh(self.client, changed))

    async def _refusal_of(self, writer: Writer, obj: Manifest, tenant: Manifest | None) -> str | None:
        """Write one object, unless its namespace has gone to someone else. Returns why it was not restored."""
        try:
            namespace = await self.client.find(NAMESPACES, obj["metadata"]["namespace"])
            if namespace and tenant_of(namespace) == (tenant and tenant["metadata"]["name"]):
                await self._write(writer, obj, tenant)
            elif self.dry_run and tenant and not namespace:
                writer.record("created", None, obj)
            else:
                raise Refused("its namespace is not the same tenant's" if namespace else "its namespace does not exist")
        except Unauthorized:
            raise
        except (ApiError, Refused) as error:
            return f"{_title(obj)} was not restored: {error}"
        return None

    async def _find(self, obj: Manifest) -> Manifest | None:
        _, namespace, name = key_of(obj)
        with contextlib.suppress(UnknownKind):  # in a dry run, before the install
            return await self.client.find(await self.client.resolve(obj), name, namespace=namespace)
        return None

    async def _write(self, writer: Writer, obj: Manifest, tenant: Manifest | None) -> None:
        live = await self._find(obj)
        has_ended = bool(live and tenant and obj["kind"] in ("Membership", "BudgetRequest") and predates(live, tenant))
        if live and self._has_changed(live, obj, has_ended=has_ended):
            writer.warnings.append(_DIFFERS.format(_title(obj)))
            return
        if live is None and obj["kind"] == "Subnamespace" and (held := self._before.get(namespace_for(obj))):
            obj = _as_its_namespace_has_it(writer, obj, held)
        if live and has_ended and not self.dry_run:  # with the Tenant that was lost; only a new one counts
            await Writer(self.client).delete(live)
        if live is None or has_ended:
            before, live = live, _written(obj)
            with contextlib.suppress(AlreadyExists):
                live = live if self.dry_run else await self._create(live)
            writer.record("configured" if before else "created", before, obj)
        is_undecided = not live.get("status", {}).keys() & {"approved", "denied"}
        if obj["kind"] == "BudgetRequest" and "status" in obj and is_undecided:
            if not self.dry_run:
                _, namespace, name = key_of(obj)
                patch = {"metadata": {"uid": live["metadata"].get("uid")}, "status": obj["status"]}
                await self.client.patch(
                    await self.client.resolve(obj), name, patch, namespace=namespace, subresource="status"
                )
            writer.record("configured", live, obj)

    async def _create(self, obj: Manifest) -> Manifest:
        try:
            return await self.client.create(obj)
        except Forbidden as error:
            if error.refusal.by != MEMBERS.policy_name:
                raise
        # It was written under other settings. It comes back as it was, and the plan decides whom it lets in.
        annotations = obj["metadata"].get("annotations", {}) | {names.RESTORED_ANNOTATION: "true"}
        return await self.client.create(obj | {"metadata": obj["metadata"] | {"annotations": annotations}})

    def _has_changed(self, live: Manifest, saved: Manifest, *, has_ended: bool) -> bool:
        """One that has ended counts too: it shows that a member was demoted, or an approval taken back."""
        was_denied = has_ended and "denied" in live.get("status", {}) and "denied" not in saved.get("status", {})
        return was_denied or not _same_spec(classes_by_kind(self.workloads)[saved["kind"]], live, saved)


async def _off_board_again(writer: Writer, members: list[str]) -> None:
    """Before any Tenant is written. Whoever was readmitted since the backup stays so."""

    def add(listed: OffBoarded) -> None:
        listed.members = {one: [] for one in members if one not in listed.readmitted} | listed.members

    await follow_off_boarded(writer, (await edit_off_boarded(writer, add)).members)


def _as_its_namespace_has_it(writer: Writer, subnamespace: Manifest, namespace: Manifest) -> Manifest:
    """Since the backup, an owner may have kept the namespace for longer, or closed it to the tenant's members."""
    closed = {f"{role}s": members for role, members in given_roles(None, namespace).items()}
    spec = closed | subnamespace["spec"]
    end = time_of(spec)
    recorded = recorded_end(namespace)
    if end and recorded and recorded > datetime.now(UTC):
        spec |= {"expires": spell_time(recorded)} if recorded != end else {}
    elif end and end > datetime.now(UTC):
        del spec["expires"]
        writer.warnings.append(
            f"{_title(subnamespace)} is restored without its end, {spell_time(end)}, as its namespace may have been "
            "kept since; to have it deleted, set spec.expires again"
        )
    return subnamespace | {"spec": spec}


def _declared(job: _Job) -> set[str]:
    """The namespaces that are made again: not those whose time has passed, or whose entry or Subnamespace is gone."""
    ends = {namespace_for(obj): time_of(obj["spec"]) for obj in job.objects if obj["kind"] == "Subnamespace"}
    listed = (entry["name"] for entry in job.saved["spec"].get("namespaces", ()))
    lasting = (name for name, end in ends.items() if not (end and end <= datetime.now(UTC)))
    return {job.saved["metadata"]["name"], *listed, *lasting}


def _note(jobs: dict[str, _Job], applied: Applied) -> None:
    for result in applied.tenants:
        job = jobs[result.tenant]
        job.error = result.error
        job.writer.warnings += result.changes.warnings
        for change in result.changes.changed:
            job.writer.keep(change)


def _error(job: _Job) -> PlatformkitError | None:
    return job.error or (Refused("; ".join(job.refusals)) if job.refusals else None)


def _written(obj: Manifest) -> Manifest:
    metadata = {key: value for key, value in obj["metadata"].items() if key != "uid"}
    return {key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}


def _same_spec(cls: type[Resource], live: Manifest, saved: Manifest) -> bool:
    """In our spelling, so that `cpu: 2` equals `cpu: "2"`."""
    with contextlib.suppress(Unreadable):
        return bool(decode(cls, live).to_manifest()["spec"] == decode(cls, saved).to_manifest()["spec"])
    return False


def _is_blank(platform: Manifest) -> bool:
    """Whether it is still as an install made it."""
    classes = platform.get("spec", {}).get("allow", {}).get("storageClasses", [])
    blank = platform | {"spec": {"allow": {"storageClasses": classes}}}
    return platform["metadata"]["generation"] == 1 and _same_spec(Platform, platform, blank)


def _owners(tenant: Manifest) -> set[str]:
    return set(map(member_name, Members.anywhere(tenant).by_role["owner"]))


def _namespaces(tenant: Manifest) -> list[str]:
    listed = [entry["name"] for entry in tenant["spec"].get("namespaces", ())]
    return [*listed, *_held(tenant)]


def _held(tenant: Manifest) -> list[str]:
    return list(tenant.get("status", {}).get("namespaces", ()))


def _was_waiting(obj: Manifest) -> bool:
    return bool(obj["kind"] == "Subnamespace" and "status" not in obj)


def _title(obj: Manifest) -> str:
    return "{} {}/{}".format(*key_of(obj))
