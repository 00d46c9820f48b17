"""Read, plan and write until a tenant is as specified. The CLI and the controller share this."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from platformkit import telemetry
from platformkit.client import ApiError, Client, Conflict, Forbidden, NotFound, TooManyRequests
from platformkit.client.polling import attempts
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import key_of, terminating
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.observed import COPIED_KINDS, ObservedTenant
from tenancy.planning.plan import Plan, is_marked, namespace_for, objection, plan, set_state, status_patch
from tenancy.reconcile import guard_readiness
from tenancy.reconcile.access import narrow
from tenancy.reconcile.fencing import Fencing
from tenancy.reconcile.observe import observe
from tenancy.reconcile.revoke import abandon, destroy_namespace
from tenancy.reconcile.writer import Stale, Writer

_PATIENCE = 6  # passes; moving a slice takes up to four


async def load_originals(client: Client) -> list[Manifest]:
    """What the admin has marked to be copied."""
    marked = {names.COPY_LABEL: "true"}
    lists = (client.list(kind, namespace=names.SYSTEM_NAMESPACE, labels=marked) for kind in COPIED_KINDS)
    return [obj for found in await asyncio.gather(*lists) for obj in found]


@dataclass
class Converger:
    """One run over any number of tenants, with one reading of the platform's settings."""

    client: Client
    platform: Platform
    originals: Sequence[Manifest]
    timeout: float
    with_use: bool = False
    _guards_refuse: bool = field(default=False, init=False)
    _proving: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def read(self, name: str) -> tuple[Tenant | None, ObservedTenant]:
        # The Tenant is read last, so that whoever wrote what we see had a spec no newer than ours.
        observed = (await observe(self.client, [name], copies=True))[name]
        tenant = await self.client.find(Tenant, name)
        return None if tenant is None or tenant.metadata.deletion_timestamp else tenant, observed

    async def converge(
        self, writer: Writer, tenant: Tenant | None, observed: ObservedTenant, *, adopt: bool = False
    ) -> Plan | None:
        """Returns the last plan, or None if the Tenant is gone and access has been ended."""
        with telemetry.span("converge Tenant", {"k8s.object.name": observed.tenant}):
            passes = 0
            async for _ in attempts(self.timeout, f'tenant "{observed.tenant}" to stop changing'):
                if passes:
                    tenant, observed = await self.read(observed.tenant)
                passes += 1
                with contextlib.suppress(Stale):
                    if tenant is None:
                        await abandon(writer, observed)
                        return None
                    try:
                        if done := await self._pass(writer, tenant, observed, adopt, patient=passes <= _PATIENCE):
                            return done
                    except (Refused, ApiError) as error:
                        if not writer.dry_run:
                            await self._report_failure(tenant, observed, error)
                        raise
        return None

    async def _pass(
        self, writer: Writer, tenant: Tenant, observed: ObservedTenant, adopt: bool, patient: bool
    ) -> Plan | None:
        await narrow(writer, tenant, observed)
        step = await self._plan(tenant, observed, writer.dry_run)
        idle, failures = step.in_place, []
        fencing = Fencing(writer, step, adopt, self.timeout, self._prove_guards)
        if tenant.name in step.objects:
            await fencing.commit(tenant.name)
        for namespace in step.objects:
            try:
                if namespace != tenant.name:
                    await fencing.commit(namespace)
                await fencing.finish(namespace)
            except (ApiError, Refused) as error:  # a fault in one namespace must not hold up the others
                failures.append(error)
        for namespace, subnamespace in step.doomed.items():
            await self._delete(writer, observed, namespace, subnamespace)
        if failures and (step.step.final or not patient):
            raise failures[0]
        if not step.step.final:
            return None
        if not writer.dry_run:
            await self._report(writer, step, idle, patient)
        writer.warnings += step.warnings()
        return step

    async def _plan(self, tenant: Tenant, observed: ObservedTenant, dry_run: bool) -> Plan:
        """Looks first whether each namespace that is about to be made is someone else's."""
        taken: dict[str, str] = {}
        looked = set(observed.namespaces)
        while True:
            step = plan(tenant, self.platform, observed, self.originals, taken=taken, to_the_end=dry_run)
            asked = set(map(namespace_for, observed.subnamespaces)) - {*step.step.waiting, *step.refused, *step.doomed}
            unknown = (asked | step.step.ledger.keys()) - looked - {tenant.name}
            looked |= unknown
            found = [live for name in unknown if (live := await self.client.find(NAMESPACES, name))]
            if not found:
                return step
            for live in found:
                if not (why := objection(live, adopt=False)):
                    raise Stale
                taken[live["metadata"]["name"]] = why

    async def _delete(self, writer: Writer, observed: ObservedTenant, namespace: str, subnamespace: Manifest) -> None:
        if not writer.dry_run:
            # In a long run our reading may be minutes old, and the mark taken back since.
            live = await self.client.find(
                Subnamespace.resource_kind, key_of(subnamespace)[2], namespace=observed.tenant
            )
            if live is None or not is_marked(live):
                raise Stale
            subnamespace = subnamespace | {"metadata": live["metadata"]}
        if namespace in observed.namespaces:
            observed.add(await destroy_namespace(writer, observed.namespaces[namespace]))
        elif "uid" in subnamespace["metadata"]:
            await writer.remove(subnamespace)
            observed.subnamespaces = [obj for obj in observed.subnamespaces if namespace_for(obj) != namespace]

    async def _prove_guards(self) -> None:
        async with self._proving:
            if not self._guards_refuse:
                await guard_readiness.await_refusals(self.client)
                self._guards_refuse = True

    async def _report(self, writer: Writer, step: Plan, idle: bool, patient: bool) -> None:
        for subnamespace in step.observed.subnamespaces:
            # Tenants write these, so neither endless edits nor an object that is too large may fail the run.
            try:
                if patch := step.subnamespace_status(subnamespace):
                    await self._write_status(Subnamespace.resource_kind, subnamespace["metadata"], patch)
            except Stale:
                if patient:
                    raise
            except ApiError as error:
                if isinstance(error, Forbidden | TooManyRequests):
                    raise
                writer.warnings.append(f"the status of {namespace_for(subnamespace)} was not written: {error}")
        tenant = step.tenant
        # Either way, a Tenant that changed under us is noticed, and our writes from its old spec are put right.
        if patch := step.tenant_status(with_use=self.with_use):
            await self._write_status(Tenant.resource_kind, tenant.metadata.to_manifest(), patch)
        elif not idle:
            live = await self.client.find(Tenant.resource_kind, tenant.name)
            if live is None or live["metadata"]["resourceVersion"] != tenant.metadata.resource_version:
                raise Stale

    async def _report_failure(self, tenant: Tenant, observed: ObservedTenant, error: PlatformkitError) -> None:
        """Raises Stale if the failure may have come from a race with a deletion."""
        if isinstance(error, ApiError) and (
            isinstance(error, NotFound) or any(c.get("reason") == "NamespaceTerminating" for c in error.causes)
        ):
            now = (await observe(self.client, [tenant.name]))[tenant.name]
            if _alive(now) != _alive(observed):
                raise Stale
        status = tenant.status.model_copy()
        stalled = isinstance(error, Refused)
        set_state(status, "Stalled" if stalled else "Reconciling", "Refused" if stalled else "Failed", str(error))
        if patch := status_patch(tenant.status, status, tenant.metadata.generation):
            with contextlib.suppress(Stale, PlatformkitError):
                await self._write_status(Tenant.resource_kind, tenant.metadata.to_manifest(), patch)

    async def _write_status(self, kind: Kind, metadata: Manifest, status: Manifest) -> None:
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "status": status}
        try:
            await self.client.patch(
                kind, metadata["name"], patch, namespace=metadata.get("namespace"), subresource="status"
            )
        except (Conflict, NotFound):
            raise Stale from None


def _alive(observed: ObservedTenant) -> set[str]:
    return {name for name, namespace in observed.namespaces.items() if not terminating(namespace)}
