"""The part of a check of manifests that concerns one namespace."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from platformkit.client import Client, Forbidden
from platformkit.client.retries import each
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import AUTOSCALERS, CLUSTER_ROLES, PODS, ROLE_BINDINGS, ROLES
from rbac import Access, Subject
from rbac.access import allows
from rbac.roles import ROLES as TENANT_ROLES
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.checking import autoscalers, dry_runs, reading, room, traffic
from tenancy.checking.findings import CheckFinding
from tenancy.checking.judge import Judge, is_judged
from tenancy.checking.objects import title_of
from tenancy.checking.rights import Rights
from tenancy.guards import samples
from tenancy.planning import pod_security, workloads
from tenancy.planning.cost import Proposal

_WIDTH = 8
_RULE = ("apiGroups", "resources", "verbs")
_RBAC = (ROLES, ROLE_BINDINGS)
_MALFORMED = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)
"""What reading an object of the wrong shape raises. The API server says so first, if the caller may send it."""


@dataclass
class NamespaceCheck:
    client: Client
    sender: reading.Sender
    judge: Judge
    rights: Rights
    namespace: str
    in_files: Sequence[Manifest]
    is_audited: bool
    contents: room.Contents | None = None
    _changes: list[room.Change] = field(default_factory=list)
    _invalid: set[str] = field(default_factory=set)
    _to_judge: list[Manifest] = field(default_factory=list)
    _refusals: list[dry_runs.RefusedObject] = field(default_factory=list)

    async def send(self, placed: Sequence[tuple[Manifest, Kind]], held: Collection[str]) -> list[CheckFinding]:
        """The findings that no grant changes."""
        try:
            self.contents = await reading.read_contents(self.client, self.namespace)
        except Forbidden:
            message = "you may not read this namespace, so it could not be judged"
            return [CheckFinding("unknown", title_of(obj), self.namespace, message, "unknown") for obj, _ in placed]

        async def send_one(item: tuple[Manifest, Kind]) -> list[CheckFinding]:
            try:
                return await self._send(*item, held)
            except _MALFORMED:
                return [self._malformed(item[0])]

        findings = [finding for found in await each(send_one, placed, _WIDTH) for finding in found]
        owners_only = [title_of(obj) for obj, kind in placed if kind in _RBAC and not self._may_send(kind)]
        if owners_only:
            message = f"only an owner may apply {', '.join(owners_only)}; they were judged for one"
            findings.append(
                CheckFinding("owner-only", f"Namespace/{self.namespace}", self.namespace, message, "warning")
            )
        return findings

    @property
    def _guards_refuse(self) -> bool:
        return self.sender.is_member and not self.is_audited

    def _malformed(self, obj: Manifest) -> CheckFinding:
        message = "a field is missing or has the wrong type; `kubectl apply --dry-run=server` names it"
        return CheckFinding(dry_runs.INVALID, title_of(obj), self.namespace, message)

    def _may_send(self, kind: Kind) -> bool:
        return allows(self.sender.rules, Access("create", kind.plural, kind.group))

    async def _send(self, obj: Manifest, kind: Kind, held: Collection[str]) -> list[CheckFinding]:
        findings = [] if self.rights.may_make(kind) else [self.rights.kind_finding(obj, kind)]
        if findings and not findings[0].admin_fix:  # nothing could make it pass
            return findings
        stored = await self._stored(kind, obj["metadata"].get("name"))
        refusals = []
        role_exists = True
        if kind == ROLES:
            findings += self.rights.rule_findings(obj, obj.get("rules", ()))
        elif kind == ROLE_BINDINGS:
            found, role_exists = await self._role_of(obj)
            findings += found
        sent = self._may_send(kind) and not findings
        if sent and (stored or kind != PODS):  # a new pod is sent below, as a workload's are
            sendable = obj if role_exists or stored else obj | {"roleRef": samples.binding()["roleRef"]}
            if refusal := await dry_runs.try_object(self.sender.client, sendable, exists=stored is not None):
                refusals.append(refusal)
        elif not (sent or findings or (kind in _RBAC and _is_plain(obj))):
            message = f"you may not make {kind}, so it could not be tried; ask an owner to check"
            findings.append(CheckFinding("unknown", title_of(obj), self.namespace, message, "unknown"))
        is_workload = workloads.is_workload(obj)
        if is_workload and self._may_send(PODS):
            with contextlib.suppress(*_MALFORMED):  # the Judge meets it too
                refusals += await dry_runs.try_parts(self.sender.client, obj, set(map(title_of, self.in_files)))
        if invalid := next((refusal for refusal in refusals if refusal.is_invalid), None):
            self._invalid.add(title_of(obj))
            refusals = [invalid, *(refusal for refusal in refusals if not refusal.is_invalid)]
        # The guards let an object keep what it had before them, and the Judge takes every object as new.
        passed = sent and not refusals and self._guards_refuse and stored is not None and not is_workload
        untried = any(finding.rule == "unknown" for finding in findings)
        if is_judged(kind) and not (passed or untried or (kind == ROLE_BINDINGS and _names_only(obj, held))):
            self._to_judge.append(obj)
        self._refusals += refusals
        self._changes.append(room.Change(obj, kind, stored))
        return findings

    async def _stored(self, kind: Kind, name: str | None) -> Manifest | None:
        with contextlib.suppress(Forbidden):
            return await self.client.find(kind, name, namespace=self.namespace) if name else None
        return None

    async def _role_of(self, binding: Manifest) -> tuple[list[CheckFinding], bool]:
        """Findings on the role that it binds, and whether the API server could find that role now."""
        kind = binding["roleRef"]["kind"]
        name = binding["roleRef"]["name"]
        where = (title_of(binding), self.namespace)
        for role in self.in_files:
            if title_of(role) == f"{kind}/{name}":  # a Role has its own findings
                return [] if kind == ROLES.kind else [*self.rights.rule_findings(binding, role.get("rules", ()))], False
        if kind == CLUSTER_ROLES.kind and name in map(cluster_role_name, TENANT_ROLES):
            return [], True
        try:
            found = await self.client.find(
                ROLES if kind == ROLES.kind else CLUSTER_ROLES, name, namespace=self.namespace
            )
        except Forbidden:
            if self._may_send(ROLE_BINDINGS):
                return [], True
            message = (
                f"you may not read {kind} {name}, so whether an owner may bind it is unknown; ask an owner to check"
            )
            return [CheckFinding("role-rights", *where, message, "unknown")], False
        if found is None:
            return [
                CheckFinding("role-rights", *where, f"there is no {kind} {name}, so no owner may bind it; add it")
            ], False
        return [*self.rights.rule_findings(binding, found.get("rules") or ())], True

    async def judge_by(self, proposal: Proposal) -> list[CheckFinding]:
        async def judge_one(obj: Manifest) -> list[CheckFinding]:
            named = obj | {"metadata": obj["metadata"] | {"name": title_of(obj).partition("/")[2]}}
            try:
                found = await self.judge.findings(named, proposal)
            except _MALFORMED:
                found = [self._malformed(obj)]
            said = ("unknown", dry_runs.INVALID) if title_of(obj) in self._invalid else ()
            return [finding for finding in found if finding.rule not in said]

        return [finding for found in await each(judge_one, self._to_judge, _WIDTH) for finding in found]

    def unexplained(self, judged: Sequence[CheckFinding]) -> list[CheckFinding]:
        """The refusals that the Judge did not foresee."""
        guards = {
            (finding.object, finding.rule.partition("/")[0]) for finding in judged if finding.outcome != "warning"
        }
        refusals = [refusal for refusal in self._refusals if (title_of(refusal.obj), refusal.guard) not in guards]
        found = [refusal.finding() for refusal in refusals]
        return [finding for finding in found if (finding.object, finding.rule) not in guards]

    def may_not_start(self, proposal: Proposal) -> list[CheckFinding]:
        """The pods that would be admitted, and that the kubelet would refuse if their image runs as root."""
        if self.is_audited or not proposal.counts_on_fill_in or proposal.pod_security != "restricted":
            return []
        found = []
        for obj in filter(workloads.is_workload, self._to_judge):
            with contextlib.suppress(*_MALFORMED):  # the Judge names it
                if images := pod_security.images_of_unknown_user(workloads.template_of(obj)):
                    message = (
                        f"it names no user for {', '.join(dict.fromkeys(images))}, and starts only if the image "
                        "names one by number, other than 0; set runAsUser, or ask for allow.podSecurity: baseline"
                    )
                    found.append(CheckFinding("image-user", title_of(obj), self.namespace, message, "warning"))
        return found

    async def scaled_by_default_requests(self) -> list[CheckFinding]:
        """An autoscaler and its workload, if either is in the files."""
        given = {title_of(change.obj): change.obj for change in self._changes}
        stored = {title_of(obj): obj for obj in self.contents.autoscalers} if self.contents else {}
        found: list[CheckFinding] = []
        for title, scaler in (stored | given).items():
            with contextlib.suppress(*_MALFORMED):  # it is refused as invalid
                if scaler["kind"] != AUTOSCALERS.kind:
                    continue
                target = scaler["spec"]["scaleTargetRef"]
                workload = given.get("{kind}/{name}".format_map(target))
                kind = next((kind for kind in workloads.KINDS if kind.kind == target["kind"]), None)
                if kind and not workload and title in given:
                    workload = await self._stored(kind, target["name"])
                if kind and workload:
                    found += autoscalers.on_default_requests([scaler], [workload], self.namespace)
        return found

    def unreachable(self, proposal: Proposal) -> list[CheckFinding]:
        if self.contents and not self.is_audited:
            with contextlib.suppress(*_MALFORMED):  # it is refused as invalid
                objects = [change.obj for change in self._changes]
                return [*traffic.unreachable(objects, self.contents.network_policies, proposal)]
        return []

    def sums(self, proposal: Proposal) -> list[CheckFinding]:
        if self.contents is None:
            return []
        sound = []
        malformed = []
        for change in self._changes:
            try:
                room.findings([change], self.contents, proposal)
                sound.append(change)
            except _MALFORMED:
                if title_of(change.obj) not in self._invalid:
                    malformed.append(self._malformed(change.obj))
        return malformed + room.findings(sound, self.contents, proposal)


def _is_plain(obj: Manifest) -> bool:
    """Whether a Role or binding is ordinary enough to be judged by its rights alone, with no dry run."""
    metadata = obj["metadata"]
    marks = (metadata.get("name", ""), *metadata.get("labels", ()))
    fields = {"apiVersion", "kind", "metadata", *(("rules",) if obj["kind"] == ROLES.kind else ("roleRef", "subjects"))}
    return (
        obj.keys() <= fields
        and not any(mark.startswith(names.OBJECT_NAME) for mark in marks)
        and all(isinstance(rule.get(part), list) and rule[part] for rule in obj.get("rules", ()) for part in _RULE)
    )


def _names_only(binding: Manifest, held: Collection[str]) -> bool:
    """Whether it names none but the tenant's own service accounts. A developer could not ask the server about it."""
    subjects = (Subject.from_manifest(one, binding["metadata"]["namespace"]) for one in binding.get("subjects", ()))
    return all(subject.kind == "ServiceAccount" and subject.namespace in held for subject in subjects)
