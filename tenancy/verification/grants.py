"""A reading of every binding: whom of the tenants it lets in, and where. It costs no request for each tenant."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rbac import Access, Binding, Subject
from rbac.access import READS, allows
from tenancy.verification.findings import CLUSTER, SYSTEM, Finding, Outcome
from tenancy.verification.snapshot import Snapshot

CHECK = "bindings"
_ACCEPT = "or list it in the Platform's spec.acceptedGrants"
# The optional API that tells each caller their own namespaces, and so is open to all.
_OWN_NAMESPACES = [{"apiGroups": ["self.platformkit.io"], "resources": ["mynamespaces"], "verbs": ["get", "list"]}]


class Grants:
    """The verdict on each subject of each binding. A grant that is as it should be has none."""

    def __init__(self, cluster: Snapshot) -> None:
        self._people = cluster.people
        patterns = (re.escape(text).replace(r"\*", ".*") for text in cluster.platform.spec.accepted_grants)
        self._accepted = re.compile("|".join(patterns), re.DOTALL)
        self._owner_rules = cluster.bindings.rules_of("platformkit:owner")
        self._excess: dict[tuple[str | None, str], list[Access]] = {}
        self._verdicts: dict[Binding, dict[Subject, Finding]] = {}
        for binding in cluster.bindings:
            if any(_grants(binding)):
                judged = {subject: self._judge(binding, subject) for subject in binding.subjects}
                self._verdicts[binding] = {subject: verdict for subject, verdict in judged.items() if verdict}

    def findings(self, tenants: Collection[str]) -> Iterator[Finding]:
        """Grants to these tenants' people, and others' grants that lead into their namespaces."""
        marked: set[str | None] = set()
        for verdicts in self._verdicts.values():
            for verdict in verdicts.values():
                into = verdict.reaches in tenants or (verdict.reaches == CLUSTER and verdict.outcome.fails)
                if into or not verdict.tenants or any(tenant in tenants for tenant in verdict.tenants):
                    marked.update((*verdict.tenants, verdict.reaches) if verdict.tenants else tenants)
                    yield verdict
        for tenant in tenants:
            if tenant not in marked:
                yield Finding(CHECK, Outcome.HOLDS, "no binding leads into or out of the tenant", (tenant,))

    def verdicts(self, binding: Binding, subject: Subject) -> list[Finding]:
        """Those on the ways in which `binding` names `subject`."""
        found = self._verdicts.get(binding, {})
        return [found[name] for name in subject.named_by if name in found]

    def _judge(self, binding: Binding, subject: Subject) -> Finding | None:
        host, behind = self._people.owners.get(binding.namespace or ""), self._people.behind(subject)
        if host and not subject.is_everyone:
            if self._people.belongs(subject, host):
                return self._at_home(binding, subject, host)
            behind.discard(host)
            if not behind:
                message = f"{subject}, who is no member, {_may(binding, _grants(binding))}"
                return Finding(CHECK, Outcome.OPENED, message, (host,), binding.namespace, str(binding))
        # A member such as a CI system's account has a home of its own.
        elif not subject.is_everyone and (not behind or (binding.namespace or "") == subject.account_namespace):
            return None
        tenants = () if subject.is_everyone else tuple(sorted(behind))
        message = f"{subject} ({_of(tenants)}) {_may(binding, _grants(binding))}"
        reaches = host or (SYSTEM if binding.namespace else CLUSTER)
        benchmarks = ("other-tenants",) if host else () if binding.namespace else ("cluster-resources",)
        return replace(self._breach(binding, subject, tenants, message), reaches=reaches, benchmarks=benchmarks)

    def _at_home(self, binding: Binding, subject: Subject, host: str) -> Finding | None:
        role = (binding.namespace if binding.role.startswith("Role/") else None, binding.role)
        if role not in self._excess:
            self._excess[role] = [access for access in _writes(binding) if not allows(self._owner_rules, access)]
        if self._excess[role]:
            message = f"{subject} {_may(binding, self._excess[role])}, which is more than an owner may"
            return self._breach(binding, subject, (host,), message)
        return None

    def _breach(self, binding: Binding, subject: Subject, tenants: tuple[str, ...], message: str) -> Finding:
        finding = Finding(CHECK, Outcome.BREACHED, message, tenants, binding.namespace, str(binding))
        if self._accepted.fullmatch(str(binding)):
            return replace(finding, outcome=Outcome.LIFTED, message=f"accepted: {message}")
        if any(one.is_everyone for one in binding.subjects) and binding.name.startswith("system:"):
            return replace(finding, fix=f"take what was added out of the binding or of {binding.role}, {_ACCEPT}")
        removal = "delete the binding" if len(binding.subjects) == 1 else f"take {subject} out of the binding"
        return replace(finding, fix=f"{removal}, {_ACCEPT}")


def _grants(binding: Binding) -> Iterator[Access]:
    return (access for access in binding.grants() if not allows(_OWN_NAMESPACES, access))


def _writes(binding: Binding) -> Iterator[Access]:
    return (access for access in _grants(binding) if access.verb not in READS)


def _may(binding: Binding, accesses: Iterable[Access]) -> str:
    where = f"in {binding.namespace}" if binding.namespace else "cluster-wide"
    return f"may {some(accesses)} {where}, by {binding.role}"


def some(accesses: Iterable[Access]) -> str:
    first = list(islice(accesses, 3))
    if first[0] == Access("*", "*", "*"):
        return "do anything"
    return ", ".join(map(str, first[:2])) + (" and more" if first[2:] else "")


def _of(tenants: Sequence[str]) -> str:
    if not tenants:
        return "anyone"
    return f"of {', '.join(tenants[:3])}" + (f" and {len(tenants) - 3} more" if tenants[3:] else "")
