"""Make one namespace as planned, in an order that is safe to stop at any request."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from platformkit.client import DeadlineExceeded, Forbidden
from platformkit.client.polling import attempts
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NAMESPACES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import key_of, label
from tenancy.api import names
from tenancy.planning.observed import COPIED_KINDS
from tenancy.planning.plan import Plan, objection
from tenancy.reconcile import readiness
from tenancy.reconcile.writer import Stale, Writer

_COPIED = tuple(kind.kind for kind in COPIED_KINDS)
_RECOUNT_SECONDS = 3


@dataclass
class Fencing:
    writer: Writer
    step: Plan
    adopt: bool
    timeout: float
    prove_guards: Callable[[], Awaitable[None]]
    _accounts: set[str] = field(default_factory=set, init=False)

    async def commit(self, name: str) -> None:
        """The namespace and its main quota. For the home, that decides the ledger, and so comes before all else."""
        namespace, quota, *objects = self.step.objects[name]
        if name not in self.step.observed.namespaces:
            self.step.observed.add(await self._claim(namespace))
            # Once the quota stands, each object that it counts costs the API server a second write.
            if not self.writer.dry_run:
                await readiness.default_account(self.writer.client, name)
                self._accounts.add(name)
            for wanted in objects:
                if wanted["kind"] in (LIMIT_RANGES.kind, NETWORK_POLICIES.kind):
                    await self._put(wanted)
        await self._put(quota)

    async def finish(self, name: str) -> None:
        observed, (namespace, _, *objects) = self.step.observed, self.step.objects[name]
        for wanted in objects:
            if wanted["kind"] not in (ROLE_BINDINGS.kind, *_COPIED):
                await self._put(wanted)
        for wanted in self.step.objects[name]:
            if wanted["kind"] == QUOTAS.kind and not self.writer.dry_run:
                quota = observed.objects[key_of(wanted)]
                observed.add(await readiness.quota_enforced(self.writer.client, quota, self.timeout))
        # Only now may the namespace allow a new GPU tier, and only after that may an old tier's quota go.
        await self._put(namespace)
        for leftover in self.step.leftovers(name):
            await self.writer.remove(leftover)
            del observed.objects[key_of(leftover)]
        for wanted in objects:
            if wanted["kind"] in _COPIED:
                await self._copy(wanted)
        # Bindings go last: no one has access until the limits hold.
        await self._bind(name, [obj for obj in objects if obj["kind"] == ROLE_BINDINGS.kind])

    async def _put(self, wanted: Manifest) -> None:
        self.step.observed.add(await self.writer.put(wanted, self.step.observed.live(wanted)))

    async def _claim(self, namespace: Manifest) -> Manifest:
        writer, client, name = self.writer, self.writer.client, namespace["metadata"]["name"]
        if not (self.adopt or writer.dry_run):
            with suppress(Stale):
                return await writer.put(namespace, None)
        live = await client.find(NAMESPACES, name)
        if live is None:
            return await writer.put(namespace, None)
        if names.SEPARATOR not in name and (why := objection(live, adopt=self.adopt)):
            raise Refused(why)
        if names.SEPARATOR in name or label(live, names.TENANT_LABEL):
            raise Stale
        for owner in live["metadata"].get("ownerReferences", []):
            writer.warnings.append(
                f'namespace "{name}" no longer belongs to {owner["kind"]} {owner["name"]}, whose deletion would '
                "have destroyed it; stop the tool that manages that, or it may claim the namespace again"
            )
        # The server answers new Pod Security labels with a warning for the pods that break them.
        writer.client = client.with_warnings(writer.warnings.append)
        try:
            return await writer.put(namespace, live)
        finally:
            writer.client = client

    async def _copy(self, wanted: Manifest) -> None:
        client, (kind, namespace, name) = self.writer.client, key_of(wanted)
        if self.step.observed.live(wanted) is None:
            there = await client.find(await client.resolve(wanted), name, namespace=namespace)
            if there and label(there, names.MANAGED_LABEL) and label(there, names.TENANT_LABEL):
                raise Stale
            if there:
                self.writer.warnings.append(f"{kind} {namespace}/{name} is the tenant's own, and was not replaced")
                return
        try:
            await self._put(wanted)
        except Forbidden as error:
            if not _is_full(error):
                raise
            self.writer.warnings.append(f"{kind} {namespace}/{name} was not copied: {error}")

    async def _bind(self, name: str, bindings: list[Manifest]) -> None:
        tenant, dry_run, unbound = self.step.tenant, self.writer.dry_run, []
        # A spec that is not yet Ready may have been bound a moment ago, by a run that died or one beside us.
        unseen = tenant.status.observed_generation != tenant.metadata.generation
        newcomer = (bindings[0], bindings[0]["subjects"][0]) if unseen else None
        # Owners last, so that seeing them let in shows that everyone is.
        for binding in reversed(bindings):
            before = (self.step.observed.live(binding) or {}).get("subjects", [])
            if (added := [subject for subject in binding["subjects"] if subject not in before]) and not dry_run:
                await self.prove_guards()
                newcomer = binding, added[0]
            if not await self._put_if_room(binding):
                unbound.append(binding["metadata"]["name"])
        if unbound:
            raise Refused(
                f'namespace "{name}" holds as many RoleBindings as its quota allows, so {", ".join(unbound)} cannot be '
                "made; delete some, or raise count/rolebindings.rbac.authorization.k8s.io under spec.allow.counts"
            )
        if newcomer and not dry_run:
            await readiness.access(self.writer.client, *newcomer, self.timeout)
            if name not in self._accounts:
                await readiness.default_account(self.writer.client, name)

    async def _put_if_room(self, wanted: Manifest) -> bool:
        """What we have just deleted leaves the quota's count a moment later."""
        tries = attempts(_RECOUNT_SECONDS, "room")
        while True:
            try:
                await anext(tries)
            except DeadlineExceeded:
                return False
            try:
                await self._put(wanted)
                return True
            except Forbidden as error:
                if not _is_full(error):
                    raise


def _is_full(error: Forbidden) -> bool:
    """A tenant that fills a count must not be able to stall the rest of its own provisioning."""
    return "exceeded quota" in error.message
