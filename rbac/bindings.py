"""The cluster's bindings, each with the rules that it grants. Reading them finds what no list of questions would."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES
from rbac.access import READS, Access, allows, spell_out
from rbac.reviews import Question
from rbac.subjects import Subject

# What Kubernetes gives everyone. It is told by content: a default binding's name or label can be put on anything.
_PUBLIC_URLS = "/api /api/* /apis /apis/* /healthz /livez /readyz /openapi /openapi/* /version /version/"
_ISSUER_URLS = "/.well-known/openid-configuration /.well-known/openid-configuration/ /openid/v1/jwks /openid/v1/jwks/"
_PUBLIC: list[Manifest] = [
    {"verbs": ["get"], "nonResourceURLs": f"{_PUBLIC_URLS} {_ISSUER_URLS}".split()},
    {
        "verbs": ["create"],
        "apiGroups": ["authorization.k8s.io", "authentication.k8s.io"],
        "resources": ["selfsubjectaccessreviews", "selfsubjectrulesreviews", "selfsubjectreviews"],
    },
    {"verbs": list(READS), "apiGroups": ["certificates.k8s.io"], "resources": ["clustertrustbundles"]},
]
# Kubernetes 1.25 removed the kind. Clusters that are older than that keep their cloud's binding for it.
_REMOVED: list[Manifest] = [
    {"verbs": ["use"], "apiGroups": ["policy", "extensions"], "resources": ["podsecuritypolicies"]}
]
_KUBEADM_PUBLIC = ("kube-public", Access("get", "configmaps", name="cluster-info"))


@dataclass(frozen=True, slots=True, eq=False)
class Binding:
    """A RoleBinding or, with no namespace, a ClusterRoleBinding."""

    name: str
    namespace: str | None
    role: str
    """`Role/NAME` or `ClusterRole/NAME`."""
    subjects: tuple[Subject, ...]
    rules: list[Manifest]
    """Empty if the role does not exist."""

    def __str__(self) -> str:
        return f"RoleBinding/{self.namespace}/{self.name}" if self.namespace else f"ClusterRoleBinding/{self.name}"

    def grants(self) -> Iterator[Access]:
        """What it gives beyond that which Kubernetes gives everyone."""
        for access in spell_out(self.rules):
            void = (access.is_url and self.namespace) or allows(_REMOVED, access)
            if not (void or allows(_PUBLIC, access) or (self.namespace, access) == _KUBEADM_PUBLIC):
                yield access


class Bindings:
    """Every binding of a cluster, indexed by subject and namespace."""

    def __init__(self, roles: Iterable[Manifest], bindings: Iterable[Manifest]) -> None:
        self._rules = {_place(role): role.get("rules") or [] for role in roles}
        self._all = [self._resolve(manifest) for manifest in bindings]
        self._held_by = functools.lru_cache(maxsize=64)(self.held_by)
        self._answers: dict[tuple[int, Access], bool] = {}
        self._index: dict[tuple[Subject, str | None], list[Binding]] = defaultdict(list)
        for binding in self._all:
            for subject in binding.subjects:
                self._index[subject, binding.namespace].append(binding)

    @classmethod
    async def read(cls, client: Client) -> "Bindings":
        # Roles are read last, so that a binding made meanwhile is not taken for one without a role.
        bound = await each(client.list, (CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS))
        roles = await each(client.list, (CLUSTER_ROLES, ROLES))
        return cls(roles[0] + roles[1], bound[0] + bound[1])

    def __iter__(self) -> Iterator[Binding]:
        return iter(self._all)

    def rules_of(self, cluster_role: str) -> list[Manifest]:
        return self._rules.get((None, cluster_role), [])

    def held_by(self, subject: Subject, namespace: str | None) -> list[Binding]:
        """Those that apply to `subject` in `namespace`, by name or through a group."""
        keys = [(name, place) for name in subject.named_by for place in (None, namespace)]
        return list(dict.fromkeys(binding for key in keys for binding in self._index.get(key, ())))

    def allowing(self, question: Question) -> list[Binding]:
        """Those by which RBAC answers yes."""
        held = self._held_by(question.subject, None if question.access.is_url else question.namespace)
        return [binding for binding in held if binding.rules and self._allows(binding.rules, question.access)]

    def _allows(self, rules: list[Manifest], access: Access) -> bool:
        # Thousands of bindings share a few roles, whose rules live as long as this object.
        if (key := (id(rules), access)) not in self._answers:
            self._answers[key] = allows(rules, access)
        return self._answers[key]

    def _resolve(self, manifest: Manifest) -> Binding:
        namespace, name = _place(manifest)
        role = manifest["roleRef"]
        subjects = dict.fromkeys(Subject.from_manifest(one, namespace) for one in manifest.get("subjects") or ())
        rules = self._rules.get((namespace if role["kind"] == "Role" else None, role["name"]), [])
        return Binding(name, namespace, f"{role['kind']}/{role['name']}", tuple(subjects), rules)


def _place(manifest: Manifest) -> tuple[str | None, str]:
    return manifest["metadata"].get("namespace"), manifest["metadata"]["name"]
