"""The order in which one namespace's objects are written: the limits hold before anyone is bound."""

from collections.abc import Iterator

from platformkit.model import Manifest
from platformkit.model.kinds import LIMIT_RANGES, NETWORK_POLICIES, QUOTAS, ROLE_BINDINGS, ROLES
from platformkit.model.metadata import ObjectKey, key_of
from tenancy.api import names
from tenancy.planning import actions as act
from tenancy.planning.diff import differs
from tenancy.planning.network_policies import deletion_order, is_for_one_service, opens_whole_pods
from tenancy.planning.observed import COPIED_KINDS, ObservedTenant, enforced
from tenancy.planning.ownership import is_audited, is_kept_binding

_COPIED = [kind.kind for kind in COPIED_KINDS]


def claim(observed: ObservedTenant, objects: list[Manifest]) -> Iterator[act.Action]:
    """The namespace and its main quota, which are the first two of `objects`."""
    namespace, quota = objects[:2]
    name = namespace["metadata"]["name"]
    if name not in observed.namespaces:
        # A create fails if the name is taken, so of two runs that race, one gets it.
        other = observed.other_namespaces.get(name)
        yield act.AdoptNamespace(namespace, other) if other else act.Put(namespace, None)
        # Before the quota: once that stands, each object that it counts costs the API server a second write.
        yield act.CreateDefaultServiceAccount(name)
        yield from (put(observed, obj) for obj in _of_kind(objects, LIMIT_RANGES.kind, NETWORK_POLICIES.kind))
        if not other:
            yield from (act.Copy(obj, None) for obj in objects if _is_summary(obj))
    elif not observed.within(name, LIMIT_RANGES):  # or the quota would refuse pods that request nothing
        yield from (put(observed, obj) for obj in _of_kind(objects, LIMIT_RANGES.kind))
    yield put(observed, quota)


def provision(
    observed: ObservedTenant, objects: list[Manifest], unbound: set[ObjectKey], *, confirm: bool
) -> list[act.Action]:
    """All that follows the claim."""
    name = objects[0]["metadata"]["name"]
    rest = [
        *_limit(observed, objects),
        *bind(observed, name, _of_kind(objects, ROLE_BINDINGS.kind), unbound, confirm=confirm),
        # Last, as a tenant can fill the count of Roles, which must not hold up its members.
        *(put(observed, role) for role in _of_kind(objects, ROLES.kind)),
    ]
    if name not in observed.namespaces:
        return rest
    wanted = _of_kind(objects, NETWORK_POLICIES.kind)
    # A create can be refused for the count, which must not keep a Service that is served from changing its ports.
    wanted.sort(key=lambda policy: not (is_for_one_service(policy["metadata"]["name"]) and observed.live(policy)))
    policies = [put(observed, policy) for policy in wanted]
    policies += (act.Delete(live) for live in _unwanted(observed, objects) if _goes_last(live, objects))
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
    yield from (put(observed, quota) for quota in quotas[1:])
    if exists:
        yield from (put(observed, obj) for obj in _of_kind(objects, LIMIT_RANGES.kind))
    for quota in quotas:
        live = observed.live(quota)
        if live is None or not enforced(live) or differs(quota, live):
            yield act.AwaitQuota(quota)
    # Only now may the namespace allow a new GPU tier, and only after that may an old tier's quota go.
    if exists:
        yield put(observed, namespace)
    yield from (act.Delete(live) for live in _unwanted(observed, objects) if not _goes_last(live, objects))
    is_new = not (exists or observed.other_namespaces.get(name))
    copies = (obj for obj in _of_kind(objects, *_COPIED) if not (is_new and _is_summary(obj)))
    yield from (put(observed, copy, act.Copy) for copy in copies)


def _unwanted(observed: ObservedTenant, objects: list[Manifest]) -> list[Manifest]:
    wanted = set(map(key_of, objects))
    others = [live for live in observed.within(objects[0]["metadata"]["name"]) if key_of(live) not in wanted]
    return in_deletion_order(
        [live for live in others if live["kind"] != ROLE_BINDINGS.kind and not is_kept_binding(live)]
    )


def _goes_last(live: Manifest, objects: list[Manifest]) -> bool:
    """Whether it is a policy that admits traffic until narrower ones are written."""
    is_replaced = opens_whole_pods(live["metadata"]["name"]) or is_audited(objects[0])
    return live["kind"] == NETWORK_POLICIES.kind and is_replaced


def in_deletion_order(objects: list[Manifest]) -> list[Manifest]:
    """So that no pod or packet is refused on the way: a quota needs the LimitRange's default requests."""

    def rank(obj: Manifest) -> tuple[bool, ...]:
        return (
            obj["kind"] == LIMIT_RANGES.kind,
            *(deletion_order(obj) if obj["kind"] == NETWORK_POLICIES.kind else ()),
        )

    return sorted(objects, key=rank)


def _is_summary(obj: Manifest) -> bool:
    return (obj["kind"], obj["metadata"]["name"]) == ("ConfigMap", names.SUMMARY_NAME)


def bind(
    observed: ObservedTenant, namespace: str, bindings: list[Manifest], unbound: set[ObjectKey], *, confirm: bool
) -> Iterator[act.Action]:
    """With `confirm`, an earlier pass may have bound members whom the authorizer does not know of yet."""
    roles = [binding for binding in bindings if key_of(binding)[2] not in (names.SUMMARY_NAME, *names.KINDS_BINDINGS)]
    newest = act.AwaitAccess(roles[0], roles[0]["subjects"][0]) if confirm and roles else None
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
            newest = act.AwaitAccess(binding, added) if binding in roles else newest
        else:
            afterwards.append(act.Bind(binding, live))
    if newest:
        yield newest
    # Only now do those who were promoted leave their old role.
    yield from afterwards
    done = unbound | set(map(key_of, bindings))
    ours = observed.within(namespace, ROLE_BINDINGS)
    yield from (act.DeleteBinding(live) for live in ours if key_of(live) not in done)


def put(observed: ObservedTenant, wanted: Manifest, action: type[act.Put] = act.Put) -> act.Action:
    live = observed.live(wanted)
    return act.Keep(wanted, live) if live and not differs(wanted, live) else action(wanted, live)


def _of_kind(objects: list[Manifest], *kinds: str) -> list[Manifest]:
    return [obj for obj in objects if obj["kind"] in kinds]
