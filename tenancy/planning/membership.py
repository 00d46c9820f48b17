"""Whom a Tenant lists, and the record of who was granted what.

The record is kept in annotations of each namespace, which tenants cannot write, and which outlast our RoleBindings
through a suspension and while the namespace is Terminating. A member is recorded before being bound, and stays
recorded until no binding names them.
"""

import contextlib
import functools
import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from platformkit.errors import InputError
from platformkit.model import Manifest
from platformkit.model.metadata import annotation, label, terminating
from rbac import Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.api.members import parse_member
from tenancy.api.tenant import Tenant
from tenancy.planning.ownership import is_listed

Roles = Mapping[str, str]
"""Each member's strongest role, by `member_name`."""
GivenRoles = Mapping[str, list[str]]

# All annotations of an object share 256 KiB, and a Tenant can list 600 members of 512 characters.
LONGEST_NAME = 160
"""In bytes. A longer name is recorded as its first NAME_PREFIX characters, HASHED, and a hash."""
NAME_PREFIX = 40
HASHED = "#sha256:"
_REMOVED_BYTES = 32 * 1024


def member_name(subject: Subject) -> str:
    """A subject as the record and the guards spell it: a user name, or group:NAME."""
    name = str(subject) if subject.kind == "Group" else subject.user
    if len(name.encode()) <= LONGEST_NAME and name.isprintable():
        return name
    prefix = name[:NAME_PREFIX] if name.isprintable() else ""
    return f"{prefix}{HASHED}{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def subjects_of(texts: Iterable[str]) -> list[Subject]:
    """Skips what is not valid."""
    return list(filter(None, map(_parsed, dict.fromkeys(texts))))


@functools.lru_cache(maxsize=4096)
def _parsed(text: str) -> Subject | None:
    try:
        return parse_member(text)
    except InputError:
        return None


def raw_entry(tenant: Manifest, namespace: str) -> Manifest | None:
    """`Tenant.entry`, for a Tenant that may not be valid."""
    return next((entry for entry in tenant["spec"].get("namespaces", ()) if entry.get("name") == namespace), None)


def given_roles(subnamespace: Manifest | None, namespace: Manifest | None) -> GivenRoles:
    """The roles that a Subnamespace replaces. The namespace remembers them, so that its loss opens nothing."""
    if subnamespace:
        spec = subnamespace.get("spec", {})
        return {role: spec[f"{role}s"] or [] for role in ROLES[1:] if f"{role}s" in spec}
    if namespace and _is_copy_of_an_admins(namespace):  # which an entry may have closed
        granted = _read(namespace, names.MEMBERS_ANNOTATION)
        return {role: [name for name, had in granted if had == role] for role in ROLES[1:]}
    try:
        recorded = json.loads((namespace and annotation(namespace, names.GIVEN_ROLES_ANNOTATION)) or "{}")
        return {role: list(map(str, recorded[role])) for role in ROLES[1:] if role in recorded}
    except (ValueError, TypeError):
        return {role: [] for role in ROLES[1:]}


def _is_copy_of_an_admins(namespace: Manifest) -> bool:
    """Whether it is named as a Subnamespace's, and has the record of a namespace that was none."""
    is_unmarked = not (
        label(namespace, names.SUBNAMESPACE_LABEL) or annotation(namespace, names.GIVEN_ROLES_ANNOTATION)
    )
    has_record = annotation(namespace, names.MEMBERS_ANNOTATION) is not None
    return names.SEPARATOR in namespace["metadata"]["name"] and is_unmarked and has_record


def given_roles_annotation(given: GivenRoles, members: "Members") -> dict[str, str | None]:
    """Only the names that `members` have: the rest count only while the Subnamespace is there."""
    kept = {role: [str(subject) for subject in members.by_role.get(role, ())] for role in given}
    return {names.GIVEN_ROLES_ANNOTATION: json.dumps(kept, ensure_ascii=False) if kept else None}


@dataclass(frozen=True)
class Members:
    """Whom a Tenant lists, by role."""

    by_role: Mapping[str, list[Subject]] = field(default_factory=dict)
    suspended: bool = False

    @classmethod
    def of(cls, tenant: Tenant | Manifest | None) -> Self:
        """Nobody, once the Tenant is deleted. Skips what is not valid, as a removal must not depend on the rest."""
        if isinstance(tenant, Tenant):
            return cls(tenant.members(), bool(tenant.spec.suspended))
        if tenant is None or terminating(tenant):
            return cls()
        spec = tenant["spec"]
        return cls({role: subjects_of(spec.get(f"{role}s", ())) for role in ROLES}, bool(spec.get("suspended")))

    @classmethod
    def anywhere(cls, tenant: Manifest | None) -> Self:
        """With those whom only an entry of `spec.namespaces` lists."""
        members = cls.of(tenant)
        entries = tenant["spec"].get("namespaces", ()) if tenant else ()
        by_role = {
            role: [*subjects, *(one for entry in entries for one in subjects_of(entry.get(f"{role}s") or ()))]
            for role, subjects in members.by_role.items()
        }
        return replace(members, by_role={role: list(dict.fromkeys(subjects)) for role, subjects in by_role.items()})

    @classmethod
    def within(cls, tenant: Manifest | None, name: str, namespace: Manifest | None, given: GivenRoles) -> Self:
        """Those to whom an admin gives a role in one namespace. `given` is what its Subnamespace says."""
        members = cls.of(tenant)
        if tenant is None or not members.by_role:
            return members
        if (entry := raw_entry(tenant, name)) is not None:
            own = {role: subjects_of(entry[f"{role}s"] or ()) for role in ROLES if f"{role}s" in entry}
            return replace(members, by_role={**members.by_role, **own})
        if is_listed(tenant["metadata"]["name"], name):  # it has left the list, so nobody gains anything in it
            return members.at_most(AccessRecord.of(namespace).granted)
        kept = {role: members.holding(role, subjects_of(texts)) for role, texts in given.items()}
        return replace(members, by_role={**members.by_role, **kept})

    def holding(self, role: str, subjects: Iterable[Subject]) -> list[Subject]:
        """Those of `subjects` who have this role, or a stronger one."""
        held = {one.canonical for other in ROLES[: ROLES.index(role) + 1] for one in self.by_role.get(other, ())}
        return [subject for subject in subjects if subject.canonical in held]

    def at_most(self, granted: Roles) -> Self:
        by_role: dict[str, list[Subject]] = {role: [] for role in ROLES}
        for role, subjects in self.by_role.items():
            for subject in subjects:
                if most := granted.get(member_name(subject)):
                    by_role[max(role, most, key=ROLES.index)].append(subject)
        return replace(self, by_role={role: list(dict.fromkeys(subjects)) for role, subjects in by_role.items()})

    def without(self, excluded: Collection[str]) -> Self:
        if not excluded:
            return self
        by_role = {role: [one for one in of if member_name(one) not in excluded] for role, of in self.by_role.items()}
        return replace(self, by_role=by_role)

    def everyone(self) -> list[Subject]:
        return list(dict.fromkeys(one for subjects in self.by_role.values() for one in subjects))

    def roles(self) -> Roles:
        return strongest((member_name(one), role) for role, subjects in self.by_role.items() for one in subjects)


@dataclass(frozen=True)
class AccessRecord:
    """Who was granted what in one namespace."""

    granted: Roles = field(default_factory=dict)
    removed: Roles = field(default_factory=dict)
    """The role that each removed or demoted member lost, oldest first. A guard keeps them from being bound again."""
    removal_started: datetime | None = None
    """Set while a removal is under way."""

    @classmethod
    def of(cls, namespace: Manifest | None, our_bindings: Iterable[Manifest] = ()) -> Self:
        """Whoever our own bindings name counts as granted too: release 0.1.0 kept no record."""
        if namespace is None:
            return cls()
        roles = {names.binding_name(role): role for role in ROLES}
        bound = [
            (member_name(Subject.from_manifest(subject, namespace["metadata"]["name"])), roles[name])
            for binding in our_bindings
            if (name := binding["metadata"]["name"]) in roles
            for subject in binding.get("subjects", ())
        ]
        granted = _read(namespace, names.MEMBERS_ANNOTATION)
        if annotation(namespace, names.MEMBERS_ANNOTATION) is None:
            granted += [(name, "owner") for name in last_owners(namespace)]
        started = None
        with contextlib.suppress(ValueError):
            started = datetime.fromisoformat(annotation(namespace, names.REMOVAL_ANNOTATION) or "").astimezone()
        return cls(strongest(granted + bound), dict(_read(namespace, names.REMOVED_ANNOTATION)), started)

    def lost(self, roles: Roles) -> Roles:
        """The members who were granted more than they now have, with the role that they lose."""
        return losing(self.granted, roles)

    def updated(self, roles: Roles) -> Self:
        """With new members recorded, and those who lose a role both still granted and marked as removed."""
        lost = self.lost(roles)
        earlier = {name: role for name, role in losing(self.removed, roles).items() if name not in lost}
        removed = earlier | dict(sorted(strongest([*lost.items(), *_only(self.removed, lost)]).items()))
        size = len(_write(removed.items()).encode())
        while size > _REMOVED_BYTES:
            oldest = next(iter(removed))
            size -= len(f"{removed.pop(oldest)}={oldest}\n".encode())
        return replace(self, granted=strongest([*self.granted.items(), *roles.items()]), removed=removed)

    def annotations(self) -> dict[str, str]:
        started = self.removal_started
        rare = {
            names.REMOVED_ANNOTATION: _write(self.removed.items()),
            names.REMOVAL_ANNOTATION: started.isoformat(timespec="milliseconds") if started else "",
        }
        granted = {names.MEMBERS_ANNOTATION: _write(sorted(self.granted.items()))}
        return granted | {key: value for key, value in rare.items() if value}


def losing(before: Roles, after: Roles) -> Roles:
    """Those of `before` who have a weaker role in `after`, or none."""
    return {
        name: role for name, role in before.items() if name not in after or ROLES.index(after[name]) > ROLES.index(role)
    }


def owners_annotation(members: Members) -> dict[str, str]:
    return {names.OWNERS_ANNOTATION: json.dumps([*map(str, members.by_role["owner"])], ensure_ascii=False)}


def last_owners(namespace: Manifest) -> set[str]:
    """Who owned the namespace last, also after its Tenant is gone."""
    try:
        texts = json.loads(annotation(namespace, names.OWNERS_ANNOTATION) or "[]")
        return {member_name(Subject.parse(text)) for text in texts}
    except (ValueError, TypeError, AttributeError, InputError):
        return set()


def shares_an_owner(namespace: Manifest, members: Members) -> bool:
    return not last_owners(namespace).isdisjoint(map(member_name, members.by_role.get("owner", ())))


def strongest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    return dict(sorted(pairs, key=lambda pair: -ROLES.index(pair[1])))


def _only(roles: Roles, among: Roles) -> list[tuple[str, str]]:
    return [(name, role) for name, role in roles.items() if name in among]


def _read(namespace: Manifest, key: str) -> list[tuple[str, str]]:
    lines = (line.partition("=") for line in (annotation(namespace, key) or "").split("\n"))
    return [(name, role) for role, _, name in lines if role in ROLES and name]


def _write(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{role}={name}" for name, role in pairs)


def is_named(subject: Subject, text: str) -> bool:
    return any(one.canonical == subject.canonical for one in subjects_of([text]))
