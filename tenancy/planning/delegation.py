"""Whom owners have let in, by Memberships and in Subnamespaces, and where.

They get RoleBindings of their own, so that taking an admin's grant away needs none of what a tenant writes.

When an admin removes or demotes someone, the Memberships that name them are deleted. The home namespace then notes that
this was done, and only from then on does a new Membership for them count.
"""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from platformkit.model import Manifest
from platformkit.model.metadata import DNS_SUBDOMAIN, annotation, terminating
from platformkit.model.status import State
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.planning import ownership
from tenancy.planning.expiry import EARLIER_TENANT, predates, spell_time, time_of
from tenancy.planning.membership import Members, losing, member_name, raw_entry, strongest, subjects_of
from tenancy.planning.observed import ObservedTenant

PARTLY_GRANTED = "PartlyGranted"
"""The reason of a Membership that is in force, but not wherever it asks to be."""

_TURNED_OFF = "an admin has turned Memberships off for this tenant"
_REMOVED = "an admin has removed or demoted {}"
_MOST_NOTED = 150


@dataclass
class Delegation:
    members: dict[str, Members] = field(default_factory=dict)
    """By namespace."""
    states: dict[str, tuple[State, str, str]] = field(default_factory=dict)
    """Each Membership's state, reason and message."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """By namespace, why someone whom its Subnamespace names is not let in."""
    ended: list[Manifest] = field(default_factory=list)
    """Memberships that name someone whom an admin has just removed."""
    ends: list[datetime] = field(default_factory=list)


def removed_by_admin(tenant: Manifest | None, observed: ObservedTenant) -> dict[str, str]:
    """Each member who once had a stronger role in some namespace than they now have in any, with what is left."""
    records = [observed.access_record(name) for name in observed.namespaces]
    ever = strongest(pair for record in records for roles in (record.granted, record.removed) for pair in roles.items())
    now = Members.anywhere(tenant).roles()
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


def delegate(
    tenant: Manifest, platform: Platform | None, observed: ObservedTenant, namespaces: Iterable[str], now: datetime
) -> Delegation:
    """Without a `platform` it errs on the side of more, which is enough to tell whose access has ended."""
    suspended = bool(tenant["spec"].get("suspended"))
    granted: dict[str, dict[str, list[Subject]]] = {name: {role: [] for role in ROLES[1:]} for name in namespaces}
    result = Delegation({name: Members(by_role, suspended) for name, by_role in granted.items()})
    given = {name: observed.given_roles(name) for name in granted}
    if not (observed.memberships or any(given.values())):
        return result
    rules = _Rules(tenant, platform, granted.keys())
    removed = removed_by_admin(tenant, observed)
    for name, roles in given.items():
        members = observed.members(tenant, name)
        for role, texts in roles.items() if observed.subnamespace_of(name) else ():
            for member in (one for one in subjects_of(texts) if not members.holding(role, [one])):
                why = _REMOVED.format(member) if member_name(member) in removed else rules.why_not(member)
                if why:
                    result.left_out.setdefault(name, []).append(f"{member} is left out: {why}")
                else:
                    granted[name][role].append(member)
    ending = just_removed(tenant, observed)
    for membership in sorted(observed.memberships or (), key=lambda obj: str(obj["metadata"]["name"])):
        spec = membership["spec"]
        subject = next(iter(subjects_of([spec["subject"]])), None)
        if subject and member_name(subject) in ending and not terminating(membership):
            result.ended.append(membership)
        elif problem := _problem(membership, subject, rules, now):
            result.states[membership["metadata"]["name"]] = problem
        elif subject:
            # One for all namespaces is like a role in the Tenant, which a Subnamespace can replace.
            asked = spec.get("namespaces") or [name for name in granted if spec["role"] not in given[name]]
            opened = [name for name in asked if name in granted and is_open(tenant, name)]
            for name in opened:
                if subject not in granted[name][spec["role"]]:
                    granted[name][spec["role"]].append(subject)
            result.ends += filter(None, [time_of(spec)])
            result.states[membership["metadata"]["name"]] = _outcome(spec, asked, opened, granted.keys())
    return result


@dataclass(frozen=True)
class _Rules:
    """What the guard on members holds. It is judged again here, as settings change and guards can be missing."""

    tenant: Manifest
    platform: Platform | None
    namespaces: Collection[str]

    def why_not(self, subject: Subject) -> str | None:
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


def _outcome(spec: Manifest, asked: list[str], opened: list[str], held: Collection[str]) -> tuple[State, str, str]:
    closed = [name for name in asked if name in held and name not in opened]
    absent = [name for name in asked if name not in held]
    notes = [f"an admin sets the members of {', '.join(closed)}"] if closed else []
    notes += [f"the tenant does not have {', '.join(absent)} yet"] if absent else []
    if closed and not opened:
        return "Stalled", "Refused", "; ".join(notes)
    end = time_of(spec)
    return (
        "Ready",
        PARTLY_GRANTED if notes else "Granted",
        "; ".join(([f"until {spell_time(end)}"] if end else []) + notes),
    )
