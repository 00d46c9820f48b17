"""One thing that someone may or may not do, and how RBAC's rules apply to it."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from platformkit.model import Manifest

READS = frozenset({"get", "list", "watch"})


@dataclass(frozen=True, slots=True)
class Access:
    """`Access("create", "pods/exec")`, `Access("patch", "deployments", "apps")` or `Access("get", "/metrics")`."""

    verb: str
    resource: str
    group: str = ""
    name: str = ""
    """One object; empty means any."""

    @property
    def is_url(self) -> bool:
        # A rule's URL may be a bare `*`; `spell_out` writes that as `/*`.
        return self.resource.startswith("/")

    def __str__(self) -> str:
        resource, slash, subresource = self.resource.partition("/")
        group = f".{self.group}" if self.group else ""
        return f"{self.verb} {resource}{group}{slash}{subresource}" + (f' "{self.name}"' if self.name else "")


def allows(rules: Iterable[Manifest], access: Access) -> bool:
    """Whether the rules grant all of `access`. A `*` in it is granted only by a `*`."""
    return any(_matches(rule, access) for rule in rules)


def spell_out(rules: Iterable[Manifest]) -> Iterator[Access]:
    """Each single access that the rules grant. Wildcards stay wildcards."""
    for rule in rules:
        resources = rule.get("resources") or ()
        groups = rule.get("apiGroups") or ()
        names = rule.get("resourceNames")
        for resource, group, name, verb in itertools.product(resources, groups, names or [""], rule["verbs"]):
            yield Access(verb, resource, group, name)
        for url, verb in itertools.product(rule.get("nonResourceURLs") or (), rule["verbs"]):
            yield Access(verb, "/*" if url == "*" else url)


def _matches(rule: Manifest, access: Access) -> bool:
    if not _listed(access.verb, rule["verbs"]):
        return False
    if access.is_url:
        return any(
            access.resource.startswith(url.rstrip("*")) if url.endswith("*") else access.resource == url
            for url in rule.get("nonResourceURLs") or ()
        )
    resources = rule.get("resources") or ()
    subresource = access.resource.partition("/")[2]
    return (
        _listed(access.group, rule.get("apiGroups") or ())
        and (_listed(access.resource, resources) or (bool(subresource) and f"*/{subresource}" in resources))
        and (not rule.get("resourceNames") or access.name in rule["resourceNames"])
    )


def _listed(value: str, values: list[str] | tuple[()]) -> bool:
    return value in values or "*" in values
