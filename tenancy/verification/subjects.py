"""Which tenant a subject or a namespace belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from rbac import Subject


class People:
    """A tenant's people are its members and the service accounts of its namespaces."""

    def __init__(self, owners: Mapping[str, str], members: Mapping[str, Iterable[Subject]]) -> None:
        self.owners = owners
        """The tenant of each namespace that has one."""
        self._named: dict[Subject, set[str]] = defaultdict(set)
        self._with_account_in: dict[str | None, set[str]] = defaultdict(set)
        for tenant, subjects in members.items():
            for subject in subjects:
                self._named[subject.canonical].add(tenant)
                self._with_account_in[subject.account_namespace].add(tenant)

    def belongs(self, subject: Subject, tenant: str) -> bool:
        """Whether all who can act as `subject` are this tenant's."""
        return self.owners.get(subject.account_namespace or "") == tenant or any(
            tenant in self._named.get(name, ()) for name in subject.named_by
        )

    def behind(self, subject: Subject) -> set[str]:
        """The tenants with someone who can act as `subject`."""
        tenants = {tenant for name in subject.named_by for tenant in self._named.get(name, ())}
        if namespace := subject.account_namespace:
            if namespace in self.owners:
                tenants.add(self.owners[namespace])
            if subject.kind == "Group":
                tenants |= self._with_account_in.get(namespace, set())
        return tenants

    def by_tenant(self) -> dict[str, set[Subject]]:
        """Each tenant's members, with those of its service accounts that another tenant lists."""
        people: dict[str, set[Subject]] = {tenant: set() for tenant in self.owners.values()}
        for subject in self._named:
            for tenant in self.behind(subject):
                people.setdefault(tenant, set()).add(subject)
        return people
