"""The one answer to "who has which role, where, from whom, and until when?". Our RoleBindings are rendered from it.

An admin grants in the Tenant and in the Platform, and an owner by Memberships and in Subnamespaces. Each of the three
has RoleBindings of its own, so that taking an admin's grant away needs none of what a tenant writes. Off-boarding
outranks them all.

When an admin removes or demotes someone, the Memberships that name them are deleted. The home namespace then notes that
this was done, and only from then on does a new Membership for them count.
"""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.model.metadata import DNS_SUBDOMAIN, annotation, terminating
from platformkit.model.status import State, condition_of
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.planning import ownership
from tenancy.planning.expiry import EARLIER_TENANT, predates, spell_time, time_of
from tenancy.planning.membership import Members, given_roles, losing, member_name, raw_entry, strongest, subjects_of
from tenancy.planning.namespace_config import last_entry
from tenancy.planning.observed import ObservedTenant

PARTLY_GRANTED = "PartlyGranted"
"""The reason of a Membership that is in force, but not wherever it asks to be."""

_TURNED_OFF = "an admin has turned Memberships off for this tenant"
_REMOVED = "an admin has removed or demoted {}"
OFF_BOARDED = "{0} is off-boarded, and gets no access until an admin runs `platformkit member readmit {0}`"
_MOST_NOTED = 150


BINDING_ROLES = {
    **{names.binding_name(role): role for role in ROLES},
    **{names.delegated_binding_name(role): role for role in ROLES[1:]},
    names.PLATFORM_VIEWERS: "viewer",
}
Bound = dict[str, tuple[str, list[Subject]]]
"""The role and the subjects of each RoleBinding, by its name."""


@dataclass(frozen=True)
class Grant:
    subject: Subject
    role: str
    source: str
    """`Tenant`, `Platform`, or the `Kind/NAME` of what an owner wrote."""
    end: datetime | None = None

    def binding(self, role: str) -> str:
        """The name of the RoleBinding that holds it, were it of this role."""
        if self.source == "Platform":
            return names.PLATFORM_VIEWERS
        return names.binding_name(role) if self.source == "Tenant" else names.delegated_binding_name(role)


@dataclass
class Grants:
    by_namespace: dict[str, list[Grant]] = field(default_factory=dict)
    suspended: bool = False
    """Every grant then counts as a viewer's."""
    states: dict[str, tuple[State, str, str]] = field(default_factory=dict)
    """Each Membership's state, reason and message. One that is left to the controller has none."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """By namespace, why someone whom its Subnamespace names is not let in."""
    off_boarded: list[str] = field(default_factory=list)
    """A note for each off-boarded member whom the Tenant still names."""
    ended: list[Manifest] = field(default_factory=list)
    """Memberships that name someone whom an admin has just removed."""
    with_kinds: set[str] = field(default_factory=set)
    """The namespaces that have `allow.kinds`."""

    @property
    def next_end(self) -> datetime | None:
        return min((one.end for grants in self.by_namespace.values() for one in grants if one.end), default=None)

    def role_now(self, grant: Grant) -> str:
        return "viewer" if self.suspended else grant.role

    def bindings(self, namespace: str) -> Bound:
        """The RoleBindings that give these grants in one namespace: the Tenant's first, and owners before all."""
        found: Bound = {}
        for grant in self.by_namespace.get(namespace, ()):
            role = self.role_now(grant)
            found.setdefault(grant.binding(role), (role, []))[1].append(grant.subject)
        in_order = (name for name in BINDING_ROLES if name in found)
        return {name: (found[name][0], list(dict.fromkeys(found[name][1]))) for name in in_order}

    def kinds_bindings(self, namespace: str) -> Bound:
        """Those for `allow.kinds`: whoever has a role there reads them, and all but viewers write them."""
        readers = self.by_namespace[namespace] if namespace in self.with_kinds else []
        writers = [grant for grant in readers if self.role_now(grant) != "viewer"]
        return {
            name: (names.KINDS_BINDINGS[name], list(dict.fromkeys(grant.subject for grant in found)))
            for name, found in ((names.KINDS_READERS, readers), (names.KINDS_WRITERS, writers))
            if found
        }

    def subjects(self, namespace: str, *, by_owners: bool = False) -> list[Subject]:
        grants = self.by_namespace.get(namespace, ())
        return [one.subject for one in grants if not (by_owners and one.source in ("Tenant", "Platform"))]


def removed_by_admin(tenant: Manifest | None, observed: ObservedTenant) -> dict[str, str]:
    """Each member who once had a stronger role in some namespace than they now have in any, with what is left."""
    records = [observed.access_record(name) for name in observed.namespaces]
    ever = strongest(pair for record in records for roles in (record.granted, record.removed) for pair in roles.items())
    now = Members.anywhere(tenant).without(observed.off_boarded).roles()
    return {name: now.get(name, "") for name in losing(ever, now)}


def just_removed(tenant: Manifest | None, observed: ObservedTenant) -> set[str]:
    """Those of `removed_by_admin` whose Memberships have not yet been ended."""
    noted = _noted(observed)
    return {name for name, left in removed_by_admin(tenant, observed).items() if noted.get(name) != left}


def ended_annotation(tenant: Manifest, observed: ObservedTenant, *, is_done: bool) -> str | None:
    """The home namespace's note. If the Memberships have not yet ended, it only forgets whom the admin took back."""
    noted = _noted(observed)
    removed = removed_by_admin(tenant, observed)
    kept = [(name, left) for name, left in sorted(removed.items()) if is_done or noted.get(name) == left]
    return json.dumps(dict(kept[:_MOST_NOTED]), ensure_ascii=False) if kept else None


def _noted(observed: ObservedTenant) -> dict[str, str]:
    home = observed.namespaces.get(observed.tenant)
    try:
        return dict(json.loads((home and annotation(home, names.MEMBERSHIPS_ENDED_ANNOTATION)) or "{}"))
    except (ValueError, TypeError):
        return {}


def grants(
    tenant: Manifest,
    platform: Platform | None,
    observed: ObservedTenant,
    namespaces: Iterable[str],
    now: datetime,
    *,
    keeps_time: bool = True,
) -> Grants:
    """Of a source that was not read, whoever is bound stays. That is enough to tell whose access has ended.

    Only the controller `keeps_time`. No other run gives access that has an end, as nothing might be there to end it.
    """
    result = Grants({name: [] for name in namespaces}, bool(tenant["spec"].get("suspended")))
    for name, found in result.by_namespace.items():
        by_role = observed.members(tenant, name).by_role
        found += [Grant(one, role, "Tenant") for role, subjects in by_role.items() for one in subjects]
        viewers = subjects_of(platform.spec.viewers) if platform else bound(observed, name, names.PLATFORM_VIEWERS)
        found += [Grant(one, "viewer", "Platform") for one in viewers if member_name(one) not in observed.off_boarded]
    if observed.off_boarded:
        named = Members.anywhere(tenant).everyone()
        result.off_boarded = [OFF_BOARDED.format(one) for one in named if member_name(one) in observed.off_boarded]
    held = [name for name in result.by_namespace if name not in observed.copies]
    result.with_kinds = {name for name in held if _has_kinds(tenant, observed, name)}
    rules = _Rules(tenant, platform, held, observed.off_boarded)
    if observed.memberships is None:
        _keep_the_bound(result, rules, observed)
    else:
        _add_subnamespaces(result, rules, observed)
        _add_memberships(result, rules, observed, now, keeps_time=keeps_time)
    return result


def _has_kinds(tenant: Manifest, observed: ObservedTenant, namespace: str) -> bool:
    if (entry := raw_entry(tenant, namespace)) is None:  # one that has left the list keeps its terms
        last = last_entry(observed.tenant, observed.namespaces.get(namespace))
        entry = last.to_manifest() if last else {}
    return any(holder.get("allow", {}).get("kinds") for holder in (tenant["spec"], entry))


def bound(observed: ObservedTenant, namespace: str, binding: str) -> list[Subject]:
    """Whom one of our RoleBindings names now."""
    live = observed.live({"kind": ROLE_BINDINGS.kind, "metadata": {"namespace": namespace, "name": binding}})
    return [Subject.from_manifest(one, namespace) for one in (live or {}).get("subjects", ())]


def is_delegated(observed: ObservedTenant, namespace: str, subject: Subject) -> bool:
    """Whether one of our bindings for those whom owners let in names the subject now."""
    return any(
        subject.canonical in bound(observed, namespace, names.delegated_binding_name(role)) for role in ROLES[1:]
    )


def _keep_the_bound(result: Grants, rules: "_Rules", observed: ObservedTenant) -> None:
    found = [
        (name, Grant(one, role, f"RoleBinding/{names.delegated_binding_name(role)}"))
        for name in rules.namespaces
        for role in ROLES[1:]
        for one in bound(observed, name, names.delegated_binding_name(role))
    ]
    removed = just_removed(rules.tenant, observed) if found else ()
    for name, grant in found:
        if is_open(rules.tenant, name) and not (member_name(grant.subject) in removed or rules.why_not(grant.subject)):
            result.by_namespace[name].append(grant)


def _add_subnamespaces(result: Grants, rules: "_Rules", observed: ObservedTenant) -> None:
    requests = [one for one in observed.subnamespaces if given_roles(one, None)]
    removed = removed_by_admin(rules.tenant, observed) if requests else {}
    for request in requests:
        if (name := ownership.namespace_for(request)) not in rules.namespaces:
            continue
        members = observed.members(rules.tenant, name)
        for role, texts in given_roles(request, None).items():
            for member in (one for one in subjects_of(texts) if not members.holding(role, [one])):
                if why := rules.why_not(member) or (member_name(member) in removed and _REMOVED.format(member)):
                    result.left_out.setdefault(name, []).append(f"{member} is left out: {why}")
                else:
                    result.by_namespace[name].append(Grant(member, role, f"Subnamespace/{request['metadata']['name']}"))


def _add_memberships(
    result: Grants, rules: "_Rules", observed: ObservedTenant, now: datetime, *, keeps_time: bool
) -> None:
    if not observed.memberships:
        return
    ending = just_removed(rules.tenant, observed)
    given = {name: observed.given_roles(name) for name in rules.namespaces}
    for membership in sorted(observed.memberships, key=lambda obj: str(obj["metadata"]["name"])):
        spec = membership["spec"]
        subject = next(iter(subjects_of([spec["subject"]])), None)
        if subject and member_name(subject) in ending and not terminating(membership):
            result.ended.append(membership)
        elif problem := _problem(membership, subject, rules, now):
            result.states[membership["metadata"]["name"]] = problem
        elif subject:
            grant = Grant(subject, spec["role"], f"Membership/{membership['metadata']['name']}", time_of(spec))
            # One for all namespaces is like a role in the Tenant, which a Subnamespace can replace.
            asked = spec.get("namespaces") or [name for name in given if grant.role not in given[name]]
            gone = deleted_namespaces(membership, observed)
            opened = [name for name in asked if name in given and name not in gone and is_open(rules.tenant, name)]
            if grant.end and not keeps_time:
                was_granted = condition_of(membership, "Ready").get("status") == "True"
                opened = [name for name in opened if was_granted and is_delegated(observed, name, subject)]
            else:
                result.states[membership["metadata"]["name"]] = _outcome(spec, asked, opened, given.keys(), gone)
            for name in opened:
                result.by_namespace[name].append(grant)


def deleted_namespaces(membership: Manifest, observed: ObservedTenant) -> list[str]:
    """Those that a Membership has opened, and that are gone, or have been made anew since."""
    opened = membership.get("status", {}).get("opened", {})
    return [
        name
        for name in membership["spec"].get("namespaces", ())
        if name in opened
        and (
            name not in observed.namespaces
            or observed.namespaces[name]["metadata"].get("uid") not in (None, opened[name])
        )
    ]


@dataclass(frozen=True)
class _Rules:
    """What the guard on members holds. It is judged again here, as settings change and guards can be missing."""

    tenant: Manifest
    platform: Platform | None
    namespaces: Collection[str]
    off_boarded: Collection[str]

    def why_not(self, subject: Subject) -> str | None:
        if member_name(subject) in self.off_boarded:
            return OFF_BOARDED.format(subject)
        allow = self.tenant["spec"].get("allow", {})
        shared = self.platform.spec.allow if self.platform else None
        if allow.get("memberships", shared and shared.memberships) is False:
            return _TURNED_OFF
        if subject.kind == "ServiceAccount" and not re.fullmatch(DNS_SUBDOMAIN, subject.name):
            return "no service account can have that name"
        if self.platform is None or "rights" in (*allow.get("lift", ()), *self.platform.spec.allow.lift):
            return None
        if home := subject.account_namespace:
            is_own = home in self.namespaces or ownership.can_have(self.tenant["metadata"]["name"], home)
            return None if is_own or home in self.platform.spec.trusted_namespaces else f"{home} is not this tenant's"
        return "it is one of the cluster's own identities" if subject.name.startswith("system:") else None


def is_open(tenant: Manifest, namespace: str) -> bool:
    """Whether owners may let anyone in. Not if an admin has set its members, or taken it off the list."""
    entry = raw_entry(tenant, namespace)
    if entry is None:
        return not ownership.is_listed(tenant["metadata"]["name"], namespace)
    return not any(f"{role}s" in entry for role in ROLES) and entry.get("allow", {}).get("memberships") is not False


def _problem(
    membership: Manifest, subject: Subject | None, rules: _Rules, now: datetime
) -> tuple[State, str, str] | None:
    end = time_of(membership["spec"])
    if terminating(membership):
        return "Stalled", "Ended", "it is being deleted"
    if predates(membership, rules.tenant):
        return "Stalled", "Ended", EARLIER_TENANT
    if end and end <= now:
        return "Stalled", "Ended", f"it ended at {spell_time(end)}"
    why = rules.why_not(subject) if subject else "spec.subject cannot be a member"
    return ("Stalled", "Refused", why) if why else None


def _outcome(
    spec: Manifest, asked: list[str], opened: list[str], held: Collection[str], gone: list[str]
) -> tuple[State, str, str]:
    closed = [name for name in asked if name in held and name not in (*opened, *gone)]
    absent = [name for name in asked if name not in (*held, *gone)]
    notes = [f"an admin sets the members of {', '.join(closed)}"] if closed else []
    notes += [f"the tenant does not have {', '.join(absent)} yet"] if absent else []
    notes += [f"it ended in {', '.join(gone)} when that was deleted"] if gone else []
    if gone and len(gone) == len(asked):
        return "Stalled", "Ended", "; ".join(notes)
    if closed and not opened:
        return "Stalled", "Refused", "; ".join(notes)
    until = [f"until {spell_time(end)}"] if (end := time_of(spec)) else []
    return "Ready", PARTLY_GRANTED if notes else "Granted", "; ".join(until + notes)
