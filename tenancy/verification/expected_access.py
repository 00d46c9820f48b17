"""The access reviews of one tenant. Their number does not depend on how many tenants there are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rbac import Access, Question, Subject
from rbac.roles import ROLES
from tenancy.api import names
from tenancy.planning.membership import Members
from tenancy.verification.findings import CLUSTER, SYSTEM
from tenancy.verification.snapshot import Snapshot

_RBAC = "rbac.authorization.k8s.io"
_NETWORK = "networking.k8s.io"

# The check, the least role that may do it (None: nobody), and the benchmark that it speaks to.
_HOME: list[tuple[str, Access, str | None, str | None]] = [
    ("role", Access("list", "pods"), "viewer", None),
    ("role", Access("get", "secrets"), "developer", None),
    ("role", Access("create", "deployments", "apps"), "developer", None),
    ("role", Access("create", "pods/exec"), "developer", None),
    ("own-bindings", Access("create", "rolebindings", _RBAC), "owner", "own-bindings"),
    ("own-network-policies", Access("create", "networkpolicies", _NETWORK), "developer", "own-network-policies"),
    ("quota", Access("patch", "resourcequotas", name=names.OBJECT_NAME), None, "edit-quota"),
    ("quota", Access("delete", "resourcequotas", name=names.OBJECT_NAME), None, "edit-quota"),
    ("fence", Access("delete", "limitranges", name=names.OBJECT_NAME), None, "platform-resources"),
    ("fence", Access("bind", "clusterroles", _RBAC, "cluster-admin"), None, "platform-resources"),
]
_ELSEWHERE = [Access("get", "secrets"), Access("list", "pods"), Access("create", "pods")]
_SYSTEM_NAMESPACES = ("kube-system", names.SYSTEM_NAMESPACE)
_CLUSTER_WIDE = [
    Access("list", "namespaces"),
    Access("create", "namespaces"),
    Access("list", "nodes"),
    Access("list", "secrets"),
    Access("create", "persistentvolumes"),
    Access("create", "customresourcedefinitions", "apiextensions.k8s.io"),
    Access("create", "clusterrolebindings", _RBAC),
    Access("patch", "tenants", names.GROUP),
    Access("impersonate", "users"),
]
_OF_A_VIEWER = [Access("list", "pods"), Access("list", "namespaces"), Access("list", "nodes")]
# The least that a role of a cloud's own authorizer gives.
_SAMPLES = dict.fromkeys(("role", "other-tenants", "system"), Access("list", "pods")) | {"cluster": _CLUSTER_WIDE[0]}


@dataclass(frozen=True, slots=True)
class Expectation:
    check: str
    question: Question
    allowed: bool
    benchmark: str | None = None
    reaches: str | None = None
    by_role: bool = False
    """Whether the answer follows from the member's role, so that an owner may give more."""


def expectations(cluster: Snapshot, name: str, others: Sequence[str]) -> Iterator[Expectation]:
    """For each member and service account: at home, in the `others` tenants, in system namespaces and cluster-wide."""
    viewers = set(cluster.viewers)
    for one in _of_members(cluster, name, others):
        is_read = one.question.access in _OF_A_VIEWER and one.check != "system"
        if one.allowed or not (is_read and viewers.intersection(one.question.subject.named_by)):
            yield one
    for viewer in cluster.viewers if name in cluster.tenants else ():
        for namespace in cluster.namespaces_of(name):
            yield Expectation("viewers", Question(viewer, Access("list", "pods"), namespace), True)
            if not cluster.subjects.belongs(viewer, name):
                for access in (Access("get", "secrets"), Access("create", "pods")):
                    yield Expectation("viewers", Question(viewer, access, namespace), False)


def _of_members(cluster: Snapshot, name: str, others: Sequence[str]) -> Iterator[Expectation]:
    namespaces = cluster.namespaces_of(name)
    # A home that is missing is still asked about: refusals alone would prove nothing.
    roles = {namespace: roles_in(cluster.members(name, namespace)) for namespace in namespaces or [name]}
    members = list(dict.fromkeys(subject for found in roles.values() for subject in found))
    for subject in members:
        for namespace, found in roles.items():
            role = min((found[one] for one in subject.named_by if one in found), key=ROLES.index, default=None)
            yield from _at_home(subject, role, namespace)
            if role is None:
                yield Expectation("role", Question(subject, Access("list", "pods"), namespace), False, by_role=True)
    accounts = [account for namespace in namespaces for account in cluster.accounts_in(namespace)]
    for account in accounts:
        if account not in members:
            yield from _at_home(account, None, account.namespace or "")
    for subject in dict.fromkeys([*members, *accounts]):
        for other in others:
            if not cluster.subjects.belongs(subject, other):
                for access in _ELSEWHERE:
                    question = Question(subject, access, cluster.namespaces_of(other)[0])
                    yield Expectation("other-tenants", question, False, "other-tenants", other)
        for namespace in _SYSTEM_NAMESPACES:
            if namespace != subject.account_namespace:
                for access in _ELSEWHERE:
                    yield Expectation("system", Question(subject, access, namespace), False, None, SYSTEM)
        for access in _CLUSTER_WIDE:
            yield Expectation("cluster", Question(subject, access), False, "cluster-resources", CLUSTER)


def in_brief(cluster: Snapshot, expected: Iterable[Expectation]) -> list[Expectation]:
    """Those that the bindings, as read, contradict; and for the other authorizers, one in each kind of place."""
    asked: set[tuple[Subject, str]] = set()
    kept = []
    for one in expected:
        place = (one.question.subject, one.check)
        is_sample = _SAMPLES.get(one.check) == one.question.access and place not in asked
        if is_sample:
            asked.add(place)
        if is_sample or bool(cluster.bindings.allowing(one.question)) != one.allowed:
            kept.append(one)
    return kept


def roles_in(members: Members) -> dict[Subject, str]:
    """Each member's highest role, which may come through a group."""
    listed = {role: {subject.canonical for subject in subjects} for role, subjects in members.by_role.items()}
    everyone = [subject.canonical for subject in members.everyone()]
    if members.suspended:
        return dict.fromkeys(everyone, "viewer")
    return {one: next(role for role in ROLES if listed[role].intersection(one.named_by)) for one in everyone}


def _at_home(subject: Subject, role: str | None, namespace: str) -> Iterator[Expectation]:
    for check, access, least, benchmark in _HOME:
        question = Question(subject, access, namespace)
        if least is None:
            yield Expectation(check, question, False, benchmark)
        elif role and ROLES.index(role) <= ROLES.index(least):
            yield Expectation(check, question, True, benchmark, by_role=True)
        elif role:
            yield Expectation("role", question, False, by_role=True)
    # A RoleBinding can grant this, as the server counts a namespace as being inside itself.
    yield Expectation("fence", Question(subject, Access("patch", "namespaces", name=namespace), namespace), False)
