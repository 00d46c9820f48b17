"""Carry a tenant's plan out, in an order that is safe to stop at any request. The CLI and the controller share this."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from platformkit import telemetry
from platformkit.client import ApiError, Client, Conflict, Forbidden, NotFound
from platformkit.client.polling import attempts
from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from tenancy import guards, names, readiness
from tenancy.plan import Plan, namespace_for, objection, plan, set_state, status_patch
from tenancy.platform import Platform
from tenancy.rendering import render_bindings
from tenancy.revoke import abandon, delete_namespace
from tenancy.subnamespace import Subnamespace
from tenancy.survey import COPIED_KINDS, Holdings, key_of, label, survey, terminating
from tenancy.tenant import Tenant
from tenancy.writer import Stale, Writer

_COPIED = {kind.kind for kind in COPIED_KINDS}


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

    async def read(self, name: str) -> tuple[Tenant | None, Holdings]:
        # The Tenant is read last, so that whoever wrote what we see had a spec no newer than ours.
        holdings = (await survey(self.client, [name], copies=True))[name]
        tenant = await self.client.find(Tenant, name)
        return None if tenant is None or tenant.metadata.deletion_timestamp else tenant, holdings

    async def converge(
        self, writer: Writer, tenant: Tenant | None, holdings: Holdings, *, adopt: bool = False
    ) -> Plan | None:
        """Returns the last plan, or None if the Tenant is gone and access has been ended."""
        with telemetry.span("converge Tenant", {"k8s.object.name": holdings.tenant}):
            fresh = True
            async for _ in attempts(self.timeout, f'tenant "{holdings.tenant}" to stop changing'):
                if not fresh:
                    tenant, holdings = await self.read(holdings.tenant)
                fresh = False
                with contextlib.suppress(Stale):
                    if tenant is None:
                        await abandon(writer, holdings)
                        return None
                    try:
                        if done := await self._pass(writer, tenant, holdings, adopt):
                            return done
                    except (Refused, ApiError) as error:
                        if not writer.dry_run:
                            await self._report_failure(tenant, holdings, error)
                        raise
        return None

    async def _pass(self, writer: Writer, tenant: Tenant, holdings: Holdings, adopt: bool) -> Plan | None:
        # Access goes first, and waits for nothing: not for a quota, and not for a spec that can be met.
        await self._narrow_access(writer, tenant, holdings)
        step = plan(
            tenant,
            self.platform,
            holdings,
            self.originals,
            taken=await self._taken(holdings),
            to_the_end=writer.dry_run,
        )
        idle, failure = step.in_place, None
        for namespace in step.objects:
            try:
                await self._fence(writer, step, namespace, adopt)
            except ApiError as error:
                # The home comes first, and commits the ledger. A fault elsewhere must not hold up the rest.
                if namespace == tenant.name:
                    raise
                failure = error
        if failure:
            raise failure
        for namespace, subnamespace in step.doomed.items():
            if namespace in holdings.namespaces:
                holdings.add(await delete_namespace(writer, holdings.namespaces[namespace]))
            else:
                await writer.remove(subnamespace)
                holdings.subnamespaces.remove(subnamespace)
        if not step.step.final:
            return None
        if not writer.dry_run:
            await self._report(step, idle)
        writer.warnings += step.warnings()
        return step

    async def _taken(self, holdings: Holdings) -> dict[str, str]:
        """Subnamespaces whose namespace is someone else's."""
        taken = {}
        promised = [name for name, entry in holdings.ledger.items() if entry.new]
        for name in {*map(namespace_for, holdings.subnamespaces), *promised} - holdings.namespaces.keys():
            if live := await self.client.find(NAMESPACES, name):
                if not (why := objection(live, adopt=False)):
                    raise Stale
                taken[name] = why
        return taken

    async def _narrow_access(self, writer: Writer, tenant: Tenant, holdings: Holdings) -> None:
        for name, namespace in holdings.namespaces.items():
            if tenant.spec.suspended and not label(namespace, names.STATE_LABEL):
                holdings.add(await writer.amend(namespace, {"metadata": {"labels": {names.STATE_LABEL: "suspended"}}}))
            wanted = {key_of(binding): binding for binding in render_bindings(tenant, name)}
            for live in holdings.within(name, ROLE_BINDINGS):
                binding = wanted.get(key_of(live))
                if binding is None or binding["roleRef"] != live["roleRef"]:
                    await writer.remove(live)
                    del holdings.objects[key_of(live)]
                elif (kept := [s for s in live.get("subjects", []) if s in binding["subjects"]]) != live.get(
                    "subjects", []
                ):
                    holdings.add(await writer.amend(live, {"subjects": kept}))

    async def _fence(self, writer: Writer, step: Plan, name: str, adopt: bool) -> None:
        holdings, (namespace, *objects) = step.holdings, step.objects[name]

        async def put(wanted: Manifest) -> Manifest:
            holdings.add(written := await writer.put(wanted, holdings.live(wanted)))
            return written

        if name not in holdings.namespaces:
            holdings.add(await self._claim(writer, namespace, adopt))
        bindings = [obj for obj in objects if obj["kind"] == ROLE_BINDINGS.kind]
        copies = [obj for obj in objects if obj["kind"] in _COPIED]
        limits = [await put(obj) for obj in objects if obj["kind"] not in (ROLE_BINDINGS.kind, *_COPIED)]
        if not writer.dry_run:
            for quota in (obj for obj in limits if obj["kind"] == QUOTAS.kind):
                holdings.add(await readiness.quota_enforced(self.client, quota, self.timeout))
        # Only now may the namespace allow a new GPU tier, and only after that may an old tier's quota go.
        await put(namespace)
        for leftover in step.leftovers(name):
            await writer.remove(leftover)
            del holdings.objects[key_of(leftover)]
        for wanted in copies:
            await self._copy(writer, holdings, wanted)
        # Bindings go last: no one has access until the limits hold.
        # A spec that is not yet Ready may have been bound a moment ago, by a run that died or one beside us.
        unseen = step.tenant.status.observed_generation != step.tenant.metadata.generation and not writer.dry_run
        newcomer = (bindings[0], bindings[0]["subjects"][0]) if unseen else None
        for binding in reversed(bindings):
            before = (holdings.live(binding) or {}).get("subjects", [])
            if (added := [s for s in binding["subjects"] if s not in before]) and not writer.dry_run:
                await self._prove_guards()
                newcomer = binding, added[0]
            await put(binding)
        if newcomer:
            await readiness.access(self.client, *newcomer, self.timeout)
            await readiness.default_account(self.client, name, self.timeout)

    async def _claim(self, writer: Writer, namespace: Manifest, adopt: bool) -> Manifest:
        name = namespace["metadata"]["name"]
        if not (adopt or writer.dry_run):
            with contextlib.suppress(Stale):
                return await writer.put(namespace, None)
        live = await self.client.find(NAMESPACES, name)
        if live and (why := objection(live, adopt=adopt)) and names.SEPARATOR not in name:
            raise Refused(why)
        if live and (label(live, names.TENANT_LABEL) or names.SEPARATOR in name):
            raise Stale
        if live is None:
            return await writer.put(namespace, None)
        # The server answers new Pod Security labels with a warning for the pods that break them.
        writer.client = self.client.with_warnings(writer.warnings.append)
        try:
            return await writer.put(namespace, live)
        finally:
            writer.client = self.client

    async def _copy(self, writer: Writer, holdings: Holdings, wanted: Manifest) -> None:
        kind, namespace, name = key_of(wanted)
        live = holdings.live(wanted)
        if live is None and (
            there := await self.client.find(await self.client.resolve(wanted), name, namespace=namespace)
        ):
            if label(there, names.MANAGED_LABEL) and label(there, names.TENANT_LABEL) == holdings.tenant:
                raise Stale
            writer.warnings.append(f"{kind} {namespace}/{name} is the tenant's own, so the platform's was not copied")
            return
        try:
            holdings.add(await writer.put(wanted, live))
        except Forbidden as error:
            if "exceeded quota" not in error.message:
                raise
            # A tenant that fills its quota must not be able to stall the rest of its own provisioning.
            writer.warnings.append(f"{kind} {namespace}/{name} was not copied: {error}")

    async def _prove_guards(self) -> None:
        async with self._proving:
            if not self._guards_refuse:
                await guards.await_refusals(self.client)
                self._guards_refuse = True

    async def _report(self, step: Plan, idle: bool) -> None:
        for subnamespace in step.holdings.subnamespaces:
            if patch := step.subnamespace_status(subnamespace):
                await self._write_status(Subnamespace.resource_kind, subnamespace["metadata"], patch)
        tenant = step.tenant
        # Either way, a Tenant that changed under us is noticed, and our writes from its old spec are put right.
        if patch := step.tenant_status(with_use=self.with_use):
            await self._write_status(Tenant.resource_kind, tenant.metadata.to_manifest(), patch)
        elif not idle:
            live = await self.client.find(Tenant.resource_kind, tenant.name)
            if live is None or live["metadata"]["resourceVersion"] != tenant.metadata.resource_version:
                raise Stale

    async def _report_failure(self, tenant: Tenant, holdings: Holdings, error: PlatformkitError) -> None:
        """Raises Stale if the failure may have come from a race with a deletion."""
        if isinstance(error, ApiError) and (
            isinstance(error, NotFound) or any(c.get("reason") == "NamespaceTerminating" for c in error.causes)
        ):
            now = (await survey(self.client, [tenant.name]))[tenant.name]
            if _alive(now) != _alive(holdings):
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


def _alive(holdings: Holdings) -> set[str]:
    return {name for name, namespace in holdings.namespaces.items() if not terminating(namespace)}
