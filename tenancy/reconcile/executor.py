"""Carries a plan out. It decides nothing: what it does, and in which order, is the plan's."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import assert_never

from platformkit import telemetry
from platformkit.client import AlreadyExists, ApiError, Conflict, DeadlineExceeded, Forbidden
from platformkit.client.retries import attempts
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import ObjectKey, key_of, label
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.guards.access import FENCE_OBJECTS
from tenancy.planning import actions as act
from tenancy.planning.namespace_life import is_marked_for_deletion
from tenancy.planning.ownership import takeover_notes
from tenancy.planning.plan import Plan
from tenancy.planning.status import PassResult
from tenancy.reconcile import readiness
from tenancy.reconcile.capsule import leave_capsule
from tenancy.reconcile.namespace_deletion import delete_namespace
from tenancy.reconcile.observe import why_names_clash
from tenancy.reconcile.role_bindings import delete_binding, remove_subjects
from tenancy.reconcile.writer import Writer, changed_meanwhile, same_spec

_RECOUNT_SECONDS = 3  # a binding that was just deleted leaves the quota's count a moment later


class Executor:
    """For one plan. An Await action may take `timeout` seconds; with 0, it looks once, and the caller requeues."""

    def __init__(self, writer: Writer, plan: Plan, timeout: float, await_guards: Callable[[], Awaitable[None]]) -> None:
        self._writer = writer
        self._plan = plan
        self._timeout = timeout
        self._await_guards = await_guards
        self._written: dict[ObjectKey, Manifest] = {}
        self._result = PassResult(plan)

    async def run(self) -> PassResult:
        plan = self._plan
        self._writer.warnings += [*plan.revocation.warnings, *plan.notices]
        try:
            for action in plan.revocation.actions:
                await self._revoke(action)
        except Conflict:
            self._result.stale = True
            return self._result
        if await self._run_in_order(plan.observed.tenant, plan.first_actions):
            for namespace, actions in plan.namespace_actions.items():
                await self._run_in_order(namespace, actions)
        return self._result

    async def _revoke(self, action: act.Revoke) -> None:
        try:
            await self._do(action)
        except Conflict:
            if isinstance(action, act.RecordAccess | act.KeepReading):
                raise  # another run got there first, perhaps with a newer spec
            self._result.stale = True
        except (ApiError, Refused) as error:
            if isinstance(action, act.KeepReading):
                return
            kind, namespace, name = key_of(next(iter(vars(action).values())))  # each action's first field is its object
            self._result.blocked.append(f"{kind} {f'{namespace}/' if namespace else ''}{name[:253]}: {error}")

    async def _run_in_order(self, namespace: str, actions: list[act.Action]) -> bool:
        """False if one could not be done."""
        for action in actions:
            if self._writer.dry_run and isinstance(action, act.Await | act.CreateDefaultServiceAccount):
                continue
            try:
                await self._do(action)
                continue
            except Conflict:
                self._result.stale = True
            except DeadlineExceeded:
                if self._timeout or not isinstance(action, act.Await):
                    raise
                self._result.waiting[namespace] = str(action)
            except (ApiError, Refused) as error:
                self._result.errors[namespace] = error
            return False
        return True

    async def _do(self, action: act.Action) -> None:
        writer = self._writer
        match action:
            case act.Keep(wanted, live):
                writer.record("unchanged", live, wanted)
            case act.RecordAccess(namespace, patch) if not patch:
                await self._require_unchanged(namespace)
            case act.RecordAccess(namespace, patch):
                self._written[key_of(namespace)] = await writer.patch(namespace, patch)
            case act.NarrowBinding(binding, subjects):
                self._written[key_of(binding)] = await writer.patch(binding, {"subjects": subjects})
            case act.DeleteBinding(binding):
                await delete_binding(writer, binding)
            case act.RemoveFromBinding(binding, removal):
                await remove_subjects(writer, binding, removal)
            case act.AdoptNamespace():
                await self._adopt(action)
            case act.HandOver(namespace, patch, holder):
                previous = label(namespace, names.TENANT_LABEL) or ""
                # In a long run the plan may be minutes old, and the namespace listed again since.
                if holder and not same_spec(holder, await writer.client.find(Tenant.resource_kind, previous)):
                    raise changed_meanwhile(holder)
                await writer.patch(namespace, patch)
            case act.Copy():
                await self._copy(action)
            case act.Bind():
                await self._bind(action)
            case act.Put():
                await self._put(action)
            case act.Delete(live):
                await writer.delete(live)
            case act.Amend(live, patch):
                await writer.patch(live, patch)
            case act.DeleteNamespace(namespace, subnamespace):
                await self._require_as_planned(namespace, subnamespace)
                await delete_namespace(writer, namespace)
            case act.CreateDefaultServiceAccount(name):
                # No pod is admitted without it, and behind many new namespaces Kubernetes makes it late.
                # Forbidden: an adopted namespace's full quota.
                with contextlib.suppress(AlreadyExists, Forbidden), telemetry.expecting(AlreadyExists, Forbidden):
                    metadata = {"name": "default", "namespace": name}
                    await writer.client.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
            case act.AwaitQuota(quota):
                live = self._written.get(key_of(quota)) or self._plan.observed.live(quota) or quota
                await readiness.quota_enforced(writer.client, live, self._timeout)
            case act.AwaitGuards():
                await self._await_guards()
            case act.AwaitAccess(binding, subject):
                if binding["metadata"]["namespace"] not in self._result.errors:
                    await readiness.access(writer.client, binding, subject, self._timeout)
            case _:
                assert_never(action)

    async def _put(self, action: act.Put) -> None:
        key = key_of(action.wanted)
        live = self._written.get(key, action.live)
        try:
            self._written[key] = await self._writer.put(action.wanted, live)
        except Forbidden as error:
            # Until the guards are upgraded too, they let no binding have an owner. A suspension cannot wait for that.
            metadata = dict(action.wanted["metadata"])
            if error.refusal.by != FENCE_OBJECTS.policy_name or not metadata.pop("ownerReferences", None):
                raise
            self._written[key] = await self._writer.put(action.wanted | {"metadata": metadata}, live)

    async def _adopt(self, action: act.AdoptNamespace) -> None:
        assert action.live
        name = action.live["metadata"]["name"]
        if why := await why_names_clash(self._writer.client, name):
            raise Refused(why)
        self._writer.warnings += takeover_notes(action.live)
        # The API server answers new Pod Security labels with a warning for the pods that break them.
        client = self._writer.client.with_warnings(self._writer.warnings.append)
        labels = {"metadata": {"labels": action.wanted["metadata"]["labels"]}}
        await client.patch(await client.resolve(action.live), name, labels, dry_run=True)
        await leave_capsule(self._writer, [name])
        await self._put(action)
        if action.live["metadata"].get("ownerReferences"):  # only now can its owner be let go
            await leave_capsule(self._writer, [name])

    async def _copy(self, action: act.Copy) -> None:
        client = self._writer.client
        kind, namespace, name = key_of(action.wanted)
        try:
            if action.live is None and not self._writer.dry_run:
                with contextlib.suppress(Conflict):  # the name is seldom taken, so that is not asked first
                    return await self._put(action)
            there = action.live or await client.find(await client.resolve(action.wanted), name, namespace=namespace)
            if there and not (label(there, names.MANAGED_LABEL) and label(there, names.TENANT_LABEL)):
                self._writer.warnings.append(f"{kind} {namespace}/{name} is the tenant's own, and was not replaced")
            else:
                await self._put(act.Put(action.wanted, there))
        except Conflict:
            self._result.stale = True
        except ApiError as error:
            # Only the status, as the server's message can quote a Secret's value.
            cause = (
                "the quota is full"
                if error.refusal.exceeded
                else f"the API server answered {error.status} {error.reason}"
            )
            self._result.not_copied.append(f"{kind} {name} was not copied to {namespace}: {cause.strip()}")

    async def _bind(self, action: act.Bind) -> None:
        _, namespace, name = key_of(action.wanted)
        with contextlib.suppress(DeadlineExceeded):
            async for _ in attempts(min(self._timeout, _RECOUNT_SECONDS), "room in the quota"):
                try:
                    await self._put(action)
                    return
                except ApiError as error:
                    if error.refusal.exceeded:
                        continue
                    if isinstance(error, Conflict) or name in map(names.binding_name, ROLES):
                        raise
                    self._result.errors[namespace or ""] = error  # what an owner asked for holds up no admin's grant
                    return
        self._result.errors[namespace or ""] = Refused(
            f'namespace "{namespace}" holds as many RoleBindings as its quota allows, so {name} cannot be made; '
            "delete some, or raise count/rolebindings.rbac.authorization.k8s.io under spec.allow.counts"
        )

    async def _require_unchanged(self, namespace: Manifest) -> None:
        live = await self._writer.client.find(NAMESPACES, namespace["metadata"]["name"])
        if live is None or live["metadata"]["resourceVersion"] != namespace["metadata"]["resourceVersion"]:
            raise changed_meanwhile(namespace)

    async def _require_as_planned(self, namespace: Manifest, marked: Manifest | None) -> None:
        """In a long run the plan may be minutes old, and the mark taken back, or a Subnamespace written, since."""
        if not self._writer.dry_run:
            home, _, name = namespace["metadata"]["name"].partition(names.SEPARATOR)
            live = await self._writer.client.find(Subnamespace.resource_kind, name, namespace=home)
            if not (live and is_marked_for_deletion(live)) if marked else live:
                raise changed_meanwhile(namespace)
            if not marked:
                await self._require_unchanged(namespace)
