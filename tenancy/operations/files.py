"""Tenant files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from platformkit.errors import InputError, Refused, some
from platformkit.files.documents import Document, read_documents
from platformkit.model import Manifest
from rbac.roles import ROLES
from tenancy.api.platform import Platform, UnknownSetting
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.plan import plan

_CLASSES: dict[str, type[Tenant | Subnamespace | Platform]] = {
    "Tenant": Tenant,
    "Subnamespace": Subnamespace,
    "Platform": Platform,
}
_MOST_PROBLEMS = 20


@dataclass
class Files:
    objects: list[Tenant | Subnamespace] = field(default_factory=list)
    platform: Platform | None = None
    _documents: dict[tuple[str, str | None, str], Document] = field(default_factory=dict)

    @property
    def tenants(self) -> list[Tenant]:
        return [obj for obj in self.objects if isinstance(obj, Tenant)]

    def check(self, platform: Platform) -> None:
        """Raise InputError, with file and line, for each profile or GPU tier that the platform does not have."""
        problems = []
        for tenant in self.tenants:
            try:
                platform.budget_of(tenant)
            except UnknownSetting as error:
                problems.append(self._documents[tenant.kind, None, tenant.name].error(error.path, str(error)))
        raise_all(problems)

    def render(self) -> list[Manifest]:
        """What `apply` would make in an empty cluster."""
        platform = self.platform or Platform.new("default")
        self.check(platform)
        observed = {tenant.name: ObservedTenant(tenant.name) for tenant in self.tenants}
        for obj in self.objects:
            if isinstance(obj, Subnamespace):
                if obj.namespace not in observed:
                    where = self._documents[obj.kind, obj.namespace, obj.name]
                    raise where.error(("metadata", "namespace"), "its Tenant is not among the files; add it")
                observed[obj.namespace].subnamespaces.append(obj.to_manifest())
        plans = [
            plan(tenant, platform, observed[tenant.name], datetime.now(UTC), all_passes=True) for tenant in self.tenants
        ]
        if problems := [warning for planned in plans for warning in planned.warnings()]:
            raise Refused("\n".join(problems))
        return [obj for planned in plans for objects in planned.objects.values() for obj in objects]

    def _add(self, document: Document) -> None:
        kind = document.kind_among(_CLASSES, "a tenant file holds only kind: Tenant and kind: Subnamespace")
        if isinstance(spec := document.data.get("spec"), dict):
            entries = [spec] if kind == "Subnamespace" else spec.get("namespaces")
            for entry in entries if isinstance(entries, list) else ():
                _read_blank_roles_as_nobody(entry)
        obj = document.parse(_CLASSES[kind])
        key = (kind, obj.namespace if obj.resource_kind.namespaced else None, obj.name)
        if (first := self._documents.setdefault(key, document)) is not document:
            raise document.error(("metadata", "name"), f'{kind} "{obj.name}" is also at {first.place()}; keep one')
        if isinstance(obj, Platform):
            self.platform = obj
        else:
            self.objects.append(obj)


def _read_blank_roles_as_nobody(entry: object) -> None:
    """`developers:` with its last name deleted must not read as absent, which lets in all of the tenant's."""
    if isinstance(entry, dict):
        entry.update({f"{role}s": [] for role in ROLES if entry.get(f"{role}s", ()) is None})


def read_files(sources: Sequence[str | os.PathLike[str]], *, with_platform: bool = False) -> Files:
    """Raises InputError with every problem, one a line."""
    files = Files()
    problems = []
    for document in read_documents(sources):
        try:
            if document.data.get("kind") == "Platform" and not with_platform:
                raise document.error(("kind",), "only `tenant render` reads a Platform; store it with `kubectl apply`")
            files._add(document)
        except InputError as problem:
            problems.append(problem)
    raise_all(problems)
    if not files.objects:
        raise InputError(f"there is no Tenant in {', '.join(map(str, sources))}; `tenant create --help` shows one")
    return files


def load(*sources: str | os.PathLike[str]) -> list[Tenant | Subnamespace]:
    """The Tenants and Subnamespaces in files and folders, ready for `apply`."""
    return read_files(sources).objects


def raise_all(problems: list[InputError]) -> None:
    if lines := [line for problem in problems for line in str(problem).splitlines()]:
        raise InputError(some(lines, _MOST_PROBLEMS, "\n"))
