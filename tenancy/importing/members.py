"""Members from bindings, with what our roles add to those and what they lack. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from platformkit.errors import InputError, some
from platformkit.model import Manifest
from platformkit.model.kinds import READ_VERBS, WRITE_VERBS
from rbac import Access, Binding, Bindings, Subject
from rbac.access import allows, spell_out
from rbac.roles import ROLES, cluster_role_name
from tenancy.api import names
from tenancy.api.kinds import MOST_KINDS, TenantKind, is_built_in, rules_for
from tenancy.api.members import parse_member
from tenancy.importing.draft import Team

_MOST = 200  # in one list of a Tenant
_VIEWS = [Access("list", "pods"), Access("list", "services"), Access("list", "deployments", "apps")]
_DEPLOYS = [*_VIEWS, Access("create", "deployments", "apps"), Access("get", "secrets")]
_SIGNS = {
    "owner": [*_DEPLOYS, Access("create", "rolebindings", "rbac.authorization.k8s.io")],
    "developer": _DEPLOYS,
    "viewer": _VIEWS,
}
"""Whoever may do all of these gets the role. So admin, edit and view become owner, developer and viewer."""
_WORDS = dict.fromkeys(READ_VERBS, "read") | dict.fromkeys(WRITE_VERBS, "write")
_OF_SUBRESOURCES = {
    **dict.fromkeys(("attach", "eviction", "exec", "portforward", "proxy", "token"), ("create",)),
    **dict.fromkeys(("ephemeralcontainers", "resize", "scale", "status"), ("patch",)),
    "log": ("get",),
    "finalizers": (),
    "rollback": (),
}
"""The verb that matters for each."""

Roles = dict[Subject, str]
_Places = dict[tuple[Subject, str, str], list[str]]
"""The namespaces in which a member has a role, and loses or gains something."""


@dataclass
class Members:
    of_tenant: Roles = field(default_factory=dict)
    by_namespace: dict[str, Roles] = field(default_factory=dict)
    stand_in: Subject | None = None
    """The Tenant's owner, if nobody runs all of its namespaces."""
    held: dict[str, dict[Subject, list[Binding]]] = field(default_factory=dict)
    """The team's bindings, by namespace and subject."""
    gains: list[str] = field(default_factory=list)
    no_equal: list[str] = field(default_factory=list)

    def fields(self, namespace: str | None = None) -> Manifest:
        """The Tenant's lists, or those in which one namespace differs from them."""
        shared = _lists(self.of_tenant)
        if namespace is None:
            return {key: listed for key, listed in shared.items() if listed}
        return {key: listed for key, listed in _lists(self.by_namespace[namespace]).items() if listed != shared[key]}

    def rules_in(self, namespace: str) -> list[Manifest]:
        """What the members who deploy there may do now."""
        writers = (subject for subject, role in self.by_namespace[namespace].items() if role != "viewer")
        return [rule for one in writers for binding in self.held[namespace].get(one, ()) for rule in binding.rules]

    def kinds_kept(self, used: Mapping[str, Sequence[TenantKind]]) -> dict[str, list[TenantKind]]:
        """By namespace, of the kinds that the team uses in any, those that its members may write there."""
        every = sorted((kind for name in self.by_namespace for kind in used.get(name, ())), key=lambda kind: kind.count)
        kinds = sorted({str(kind): kind for kind in every}.values(), key=str)[:MOST_KINDS]
        return {
            name: [kind for kind in kinds if allows(self.rules_in(name), Access("create", kind.resource, kind.group))]
            for name in self.by_namespace
        }

    def could_widen_from(self, home: str) -> bool:
        """Whether an owner of the home, where Memberships are written, does not run some other namespace."""
        owners = [subject for subject, role in self.by_namespace.get(home, {}).items() if role == "owner"]
        return any(self.of_tenant.get(subject) != "owner" for subject in owners)


def _lists(roles: Roles) -> dict[str, list[str]]:
    return {f"{role}s": sorted(str(subject) for subject in roles if roles[subject] == role)[:_MOST] for role in ROLES}


def members_of(team: Team, bindings: Bindings, owners: Sequence[Subject], caller: Subject) -> Members:
    """The Tenant lists each with the weakest role that they have in all namespaces; each entry has the exact ones."""
    held = _held(team, bindings)
    members = Members(held=held)
    left_out: dict[tuple[str, Subject], list[str]] = defaultdict(list)
    for namespace, by_subject in held.items():
        roles = members.by_namespace[namespace] = {}
        for subject, own in by_subject.items():
            role = _role(own)
            if why := _why_no_member(subject, team):
                left_out[why, subject].append(namespace)
            elif role:
                roles[subject] = role
            elif subject not in owners:
                left_out[f"{some(sorted({one.role for one in own}))} fits none of our roles", subject].append(namespace)
        roles |= dict.fromkeys(owners, "owner")
        if len(roles) > _MOST:
            members.no_equal.append(f"{namespace} has {len(roles)} members, and a list takes {_MOST}; use groups")
    everywhere = list(members.by_namespace.values())
    for subject in everywhere[0]:
        if all(subject in roles for roles in everywhere):
            members.of_tenant[subject] = max((roles[subject] for roles in everywhere), key=ROLES.index)
    if "owner" not in members.of_tenant.values():
        members.stand_in = caller
        members.of_tenant[caller] = "owner"
    if team.name not in team.namespaces:
        everyone = some(sorted(map(str, members.of_tenant)), _MOST)
        members.gains.append(f"{everyone}: their role in {team.name}, the tenant's home, a new and empty namespace")
    members.no_equal += [
        f"{subject} in {some(places)} is no member, and keeps its bindings: {why}"
        for (why, subject), places in left_out.items()
    ]
    return members


def _held(team: Team, bindings: Bindings) -> dict[str, dict[Subject, list[Binding]]]:
    """By namespace and subject. A team with no namespace has those that its home would get."""
    held: dict[str, dict[Subject, list[Binding]]] = {name: defaultdict(list) for name in team.namespaces or [team.name]}
    for binding in bindings:
        if binding.namespace in team.namespaces:
            for subject in binding.subjects:
                held[binding.namespace][subject].append(binding)
    for subject, role in team.bindings:
        for namespace, by_subject in held.items():
            by_subject[subject].append(Binding("", namespace, f"ClusterRole/{role}", (), bindings.rules_of(role)))
    return held


def _role(own: Iterable[Binding]) -> str | None:
    rules = [rule for binding in own for rule in binding.rules]
    return next((role for role, signs in _SIGNS.items() if all(allows(rules, sign) for sign in signs)), None)


def _why_no_member(subject: Subject, team: Team) -> str | None:
    if subject.is_everyone:
        return "it takes in every other tenant"
    if subject.name.startswith("system:") or names.is_system(subject.namespace or ""):
        return "it is the cluster's own"
    if subject.namespace in team.namespaces and all(subject != named for named, _ in team.bindings):
        return (
            "it is one of the team's workloads; if it has `edit` or `admin`, bind it to platformkit:developer instead"
        )
    try:
        # A user who is called group:x would be read back as the group x.
        return None if parse_member(str(subject)) == subject else "a Tenant would read its name as another's"
    except InputError:
        return "a Tenant cannot spell its name"


def compare_rights(
    members: Members, bindings: Bindings, kinds: Mapping[str, Sequence[TenantKind]]
) -> tuple[list[str], list[str]]:
    """What members would lose with their bindings, and what they gain. One line for all to whom the same happens."""
    known: dict[object, tuple[str, str]] = {}
    losses: _Places = defaultdict(list)
    gains: _Places = defaultdict(list)
    for namespace, roles in members.by_namespace.items():
        given = kinds.get(namespace, ())
        for subject, role in roles.items():
            own = members.held[namespace].get(subject, [])
            wide = bindings.held_by(subject, None)
            # Bindings to one role share its rules.
            key = role, str(given), *(frozenset(id(one.rules) for one in found) for found in (own, wide))
            if key not in known:
                verbs = READ_VERBS if role == "viewer" else [*READ_VERBS, *WRITE_VERBS]
                ours = [*bindings.rules_of(cluster_role_name(role)), *rules_for(given, verbs)]
                theirs, kept = ([rule for one in found for rule in one.rules] for found in (own, wide))
                known[key] = _missing(theirs, [*ours, *kept]), _missing(ours, [*theirs, *kept])
            lost, gained = known[key]
            if lost:
                losses[subject, role, lost].append(namespace)
            if gained:
                gains[subject, role, gained if _role([*own, *wide]) else "all that the role may do"].append(namespace)
    return _lines(losses, len(members.held)), [*_lines(gains, len(members.held)), *members.gains]


def _lines(places: _Places, namespace_count: int) -> list[str]:
    lines = defaultdict(list)
    for (subject, role, what), namespaces in places.items():
        where = "every namespace" if len(namespaces) == namespace_count > 1 else ", ".join(namespaces)
        lines[f"as {role} of {where}: {what}"].append(str(subject))
    return [f"{', '.join(sorted(subjects))}, {line}" for line, subjects in lines.items()]


def _missing(rules: Iterable[Manifest], others: Sequence[Manifest]) -> str:
    """What `rules` allow and `others` do not, in words. Other projects' kinds come first."""
    verbs = defaultdict(set)
    for access in _that_count(rules):
        if not allows(others, access):
            if access.resource == access.group == "*":
                return "all else that `*` gives, such as every other project's kinds, and quotas"
            is_own = is_built_in(access.group) and access.group != "metrics.k8s.io"
            kind, _, part = access.resource.partition("/")
            name = access.resource if is_own else f"{kind}.{access.group}/{part}".rstrip("/")
            verbs[is_own, name].add(_WORDS.get(access.verb, access.verb))
    resources = defaultdict(list)
    for (is_own, resource), used in sorted(verbs.items()):
        resources[is_own, "/".join(sorted(used))].append(resource)
    return "; ".join(f"{used} {', '.join(named)}" for (_, used), named in resources.items())


def _that_count(rules: Iterable[Manifest]) -> Iterator[Access]:
    """Without the verbs that a subresource does not have, the group `extensions`, which is gone, and our own kinds."""
    for access in spell_out(rules):
        served = _OF_SUBRESOURCES.get(access.resource.partition("/")[2])
        for verb in _WORDS if access.verb == "*" else [access.verb]:
            if not (access.is_url or access.group in ("extensions", names.GROUP)) and (
                served is None or verb in served
            ):
                yield replace(access, verb=verb)
