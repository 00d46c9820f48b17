"""The whole plan for one tenant. The CLI, its dry runs and the controller all carry out what this returns.

The order is safe to stop at any action: access is taken away first; the ledger is written before any quota that it
decides; and in each namespace the limits hold before anyone is bound.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from platformkit.errors import PlatformkitError, Refused
from platformkit.model import Manifest
from platformkit.model.internal import (
    LIMIT_RANGES,
    NETWORK_POLICIES,
    QUOTAS,
    ROLE_BINDINGS,
    ObjectKey,
    key_of,
    label,
    terminating,
)
from tenancy.api import names
from tenancy.api.budget import excess, spell
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import actions as act
from tenancy.planning.budget_split import BudgetSplit, split_budget
from tenancy.planning.diff import differs
from tenancy.planning.manifests import render_copies, render_namespace, why_not_copied
from tenancy.planning.member_removal import Revocation, plan_revocation
from tenancy.planning.membership import AccessRecord
from tenancy.planning.observed import COPIED_KINDS, ObservedTenant, enforced
from tenancy.planning.ownership import namespace_for, why_reserved, why_taken

_COPIED = [kind.kind for kind in COPIED_KINDS]
_LONGEST_WARNING = 1024  # one can quote what a tenant wrote


@dataclass
class Plan:
    observed: ObservedTenant
    revocation: Revocation
    """Comes first. One action that fails stops no other."""
    split: BudgetSplit | None = None
    """None if the plan only takes access away."""
    ledger_actions: list[act.Action] = field(default_factory=list)
    """The home namespace and its quota, which holds the ledger. If one fails, nothing after it is done."""
    namespace_actions: dict[str, list[act.Action]] = field(default_factory=dict)
    """If one fails, only the rest of its namespace is left undone."""
    objects: dict[str, list[Manifest]] = field(default_factory=dict)
    """What is wanted, by namespace."""
    not_copied: list[str] = field(default_factory=list)
    error: PlatformkitError | None = None
    """Why no more than taking access away could be planned."""

    @property
    def actions(self) -> list[act.Action]:
        by_namespace = (action for actions in self.namespace_actions.values() for action in actions)
        return [*self.revocation.actions, *self.ledger_actions, *by_namespace]

    @property
    def requeue_after(self) -> float | None:
        """Seconds until the next look. None if carrying this plan out leaves nothing to do."""
        if self.split and not self.split.allocation.converged:
            return 0
        return self.revocation.requeue_after

    @property
    def is_idle(self) -> bool:
        """Whether the cluster is already as planned."""
        return self.requeue_after is None and all(isinstance(action, act.Keep) for action in self.actions)

    def warnings(self) -> list[str]:
        """What stays amiss once the plan is carried out."""
        if self.split is None:
            return []
        over = [
            f"{key} by {spell(key, amount)}"
            for key, amount in excess(self.observed.used(), self.split.budget).items()
            if "/" not in key  # GPUs of no tier, which only `lift: [gpu]` admits
        ]
        notes = [f"{self.observed.tenant} is over its budget in {', '.join(over)}; nothing is evicted"] if over else []
        notes += [f"{name} waits: {why}" for name, why in self.split.allocation.waiting.items()]
        notes += [f"{name} is refused: {why}" for name, why in self.split.refused.items()]
        return [note[:_LONGEST_WARNING] for note in notes + self.not_copied]


def plan(
    tenant: Tenant,
    platform: Platform,
    observed: ObservedTenant,
    now: datetime,
    *,
    originals: Sequence[Manifest] = (),
    adopt: bool = False,
    to_the_end: bool = False,
) -> Plan:
    """`originals` are copied to each namespace. `to_the_end` plans all passes as one, for a dry run.

    Raises Refused if the tenant cannot be provisioned; `plan_revocation` alone still applies then.
    """
    home = observed.other_namespaces.get(tenant.name)
    if why := why_reserved(tenant.name, platform) or (home and why_taken(tenant.name, home, adopt=adopt)):
        raise Refused(why)
    split = split_budget(tenant, platform, observed, to_the_end=to_the_end)
    revocation = plan_revocation(tenant.to_manifest(), observed, now, to_the_end=to_the_end)
    if any(removal.also == "everyone" for removal in revocation.pending.values()):
        return Plan(observed, revocation)  # the new owners wait until the old are out
    result = Plan(observed, revocation, split, not_copied=[*filter(None, map(why_not_copied, originals))])
    unbound = {key_of(action.binding) for action in revocation.actions if isinstance(action, act.DeleteBinding)}
    reported = {namespace_for(obj): obj.get("status", {}).get("namespace") for obj in observed.subnamespaces}
    is_ready = tenant.status.ready and tenant.status.observed_generation == tenant.metadata.generation
    # Or a workload that a removed member left could make a namespace, and bind them there.
    inherited = AccessRecord(removed=revocation.records.get(tenant.name, AccessRecord()).removed)
    for name, share in split.slices.items():
        if observed.is_terminating(name) or (name in observed.namespaces and name in split.marked_for_deletion):
            continue
        record = revocation.records.get(name, inherited)
        objects = render_namespace(tenant, platform, name, share, split.allocation.ledger, record)
        if name in revocation.pending and (state := label(observed.namespaces[name], names.STATE_LABEL)):
            objects[0]["metadata"]["labels"].setdefault(names.STATE_LABEL, state)  # read-only until they are out
        result.objects[name] = objects = objects + render_copies(tenant.name, name, originals)
        actions = result.namespace_actions[name] = []
        (result.ledger_actions if name == tenant.name else actions).extend(_claim(observed, objects))
        actions += _provision(observed, objects, unbound, confirm=not (is_ready and reported.get(name, True)))
    for name, subnamespace in split.marked_for_deletion.items():
        if name not in observed.namespaces:
            if name not in split.slices and not terminating(subnamespace):
                result.namespace_actions[name] = [act.Delete(subnamespace)]
        elif not observed.is_terminating(name) or observed.within(name, ROLE_BINDINGS):
            result.namespace_actions[name] = [act.DeleteNamespace(observed.namespaces[name], subnamespace)]
    return result


def _claim(observed: ObservedTenant, objects: list[Manifest]) -> Iterator[act.Action]:
    """The namespace and its main quota."""
    namespace, quota = objects[:2]
    name = namespace["metadata"]["name"]
    if name not in observed.namespaces:
        # A create fails if the name is taken, so of two runs that race, one gets it.
        other = observed.other_namespaces.get(name)
        yield act.AdoptNamespace(namespace, other) if other else act.Put(namespace, None)
        # Before the quota: once that stands, each object that it counts costs the API server a second write.
        yield act.CreateDefaultServiceAccount(name)
        yield from (_put(observed, obj) for obj in _of_kind(objects, LIMIT_RANGES.kind, NETWORK_POLICIES.kind))
    yield _put(observed, quota)


def _provision(
    observed: ObservedTenant, objects: list[Manifest], unbound: set[ObjectKey], *, confirm: bool
) -> list[act.Action]:
    """All that follows the claim."""
    name = objects[0]["metadata"]["name"]
    rest = [*_limit(observed, objects), *_grant(observed, objects, unbound, confirm=confirm)]
    if name not in observed.namespaces:
        return rest
    wanted = _of_kind(objects, NETWORK_POLICIES.kind)
    policies = [_put(observed, policy) for policy in wanted]
    missing = [policy["metadata"]["name"] for policy in wanted if not observed.live(policy)]
    # A tenant may have filled the count that a further policy needs. While its ingress policy stands, that must not
    # hold up its members and its settings.
    if missing and names.OBJECT_NAME not in missing and observed.within(name, ROLE_BINDINGS):
        return rest + policies
    return policies + rest


def _limit(observed: ObservedTenant, objects: list[Manifest]) -> Iterator[act.Action]:
    namespace = objects[0]
    name = namespace["metadata"]["name"]
    quotas = _of_kind(objects, QUOTAS.kind)
    exists = name in observed.namespaces
    yield from (_put(observed, quota) for quota in quotas[1:])
    if exists:
        yield from (_put(observed, obj) for obj in _of_kind(objects, LIMIT_RANGES.kind))
    for quota in quotas:
        live = observed.live(quota)
        if live is None or not enforced(live) or differs(quota, live):
            yield act.AwaitQuota(quota)
    # Only now may the namespace allow a new GPU tier, and only after that may an old tier's quota go.
    if exists:
        yield _put(observed, namespace)
    wanted = set(map(key_of, objects))
    for live in observed.within(name):
        if key_of(live) not in wanted and live["kind"] != ROLE_BINDINGS.kind:
            yield act.Delete(live)
    yield from (_put(observed, copy, act.Copy) for copy in _of_kind(objects, *_COPIED))


def _grant(
    observed: ObservedTenant, objects: list[Manifest], unbound: set[ObjectKey], *, confirm: bool
) -> Iterator[act.Action]:
    """With `confirm`, an earlier pass may have bound members whom the authorizer does not know of yet."""
    bindings = _of_kind(objects, ROLE_BINDINGS.kind)
    newest = act.AwaitAccess(bindings[0], bindings[0]["subjects"][0]) if confirm else None
    afterwards: list[act.Action] = []
    # Owners last, so that seeing them let in shows that everyone is.
    for binding in reversed(bindings):
        live = None if key_of(binding) in unbound else observed.live(binding)
        before = (live or {}).get("subjects", [])
        if live and not differs(binding, live):
            yield act.Keep(binding, live)
        elif added := next((subject for subject in binding["subjects"] if subject not in before), None):
            yield act.AwaitGuards()
            yield act.Bind(binding, live)
            newest = act.AwaitAccess(binding, added)
        else:
            afterwards.append(act.Bind(binding, live))
    if newest:
        yield newest
    # Only now do those who were promoted leave their old role.
    yield from afterwards
    done = unbound | set(map(key_of, bindings))
    ours = observed.within(objects[0]["metadata"]["name"], ROLE_BINDINGS)
    yield from (act.DeleteBinding(live) for live in ours if key_of(live) not in done)


def _put(observed: ObservedTenant, wanted: Manifest, action: type[act.Put] = act.Put) -> act.Action:
    live = observed.live(wanted)
    return act.Keep(wanted, live) if live and not differs(wanted, live) else action(wanted, live)


def _of_kind(objects: list[Manifest], *kinds: str) -> list[Manifest]:
    return [obj for obj in objects if obj["kind"] in kinds]
