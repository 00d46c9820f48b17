"""Which tenants a subject belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from rbac import Subject


class TenantSubjects:
    """A tenant's subjects are its members and the service accounts of its namespaces."""

    def __init__(self, tenant_by_namespace: Mapping[str, str], members: Mapping[str, Iterable[Subject]]) -> None:
        self.tenant_by_namespace = tenant_by_namespace
        self._tenants_by_member: dict[Subject, set[str]] = defaultdict(set)
        self._tenants_by_account_namespace: dict[str | None, set[str]] = defaultdict(set)
        for tenant, subjects in members.items():
            for subject in subjects:
                self._tenants_by_member[subject.canonical].add(tenant)
                self._tenants_by_account_namespace[subject.account_namespace].add(tenant)

    def belongs(self, subject: Subject, tenant: str) -> bool:
        """Whether all who can act as `subject` are this tenant's."""
        return self.tenant_by_namespace.get(subject.account_namespace or "") == tenant or any(
            tenant in self._tenants_by_member.get(name, ()) for name in subject.named_by
        )

    def tenants_of(self, subject: Subject) -> set[str]:
        """The tenants with someone who can act as `subject`."""
        tenants = {tenant for name in subject.named_by for tenant in self._tenants_by_member.get(name, ())}
        if namespace := subject.account_namespace:
            if namespace in self.tenant_by_namespace:
                tenants.add(self.tenant_by_namespace[namespace])
            if subject.kind == "Group":
                tenants |= self._tenants_by_account_namespace.get(namespace, set())
        return tenants

    def by_tenant(self) -> dict[str, set[Subject]]:
        """Each tenant's members, with those of its service accounts that another tenant lists."""
        subjects: dict[str, set[Subject]] = {tenant: set() for tenant in self.tenant_by_namespace.values()}
        for subject in self._tenants_by_member:
            for tenant in self.tenants_of(subject):
                subjects.setdefault(tenant, set()).add(subject)
        return subjects
