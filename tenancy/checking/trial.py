"""Sends a user's objects to one namespace in dry runs, and keeps what the API server made of them."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from platformkit.client import Client, Forbidden
from platformkit.client.retries import each
from platformkit.errors import some
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import (
    AUTOSCALERS,
    CLUSTER_ROLES,
    DAEMON_SETS,
    PODS,
    ROLE_BINDINGS,
    ROLES,
)
from platformkit.model.metadata import annotation, is_owned_by
from rbac import Access, Subject
from rbac.access import allows
from rbac.roles import ROLES as TENANT_ROLES
from rbac.roles import cluster_role_name
from tenancy.api import names
from tenancy.api.kinds import is_built_in
from tenancy.checking import dry_runs, helm, reading, room
from tenancy.checking.findings import CheckFinding
from tenancy.checking.inventory import Inventory
from tenancy.checking.judge import is_judged
from tenancy.checking.objects import HOOK, MALFORMED, is_secret, may_run_pods, title_in, title_of
from tenancy.checking.rights import Rights
from tenancy.checking.workloads import Workload, find_workloads, target_of
from tenancy.guards import samples
from tenancy.planning import workloads
from tenancy.planning.cost import Proposal

_WIDTH = 8
_RULE = ("apiGroups", "resources", "verbs")
_HOOK_ORDER = (
    "this hook needs an object that Helm makes only after it, so Helm would wait in vain; "
    "make that a hook too, with a lower helm.sh/hook-weight"
)
_ORDER = "it needs an object that will not be there when it is applied; put that first"
_HOOK_LEFT = "this hook is left from an earlier run, and Helm does not delete it first, so it may stop; delete it"
_NOT_HELMS = "it exists, and Helm did not make it, so Helm would stop unless it is given --take-ownership"
_RBAC = (ROLES, ROLE_BINDINGS)
Maker = Callable[[Manifest, Proposal, Inventory], list[Manifest] | CheckFinding]
"""The objects that a kind's controller would make of one of its objects, or why it would make none."""


@dataclass
class Trial:
    client: Client
    sender: reading.Sender
    rights: Rights
    now: Proposal
    """The settings that the namespace has."""
    inventory: Inventory
    in_files: Sequence[Manifest]
    is_audited: bool
    makers: Mapping[Kind, Maker]
    nodes: Sequence[Manifest] | None
    """None if the caller may not read them."""
    changes: list[room.Change] = field(default_factory=list)
    refusals: list[dry_runs.RefusedObject] = field(default_factory=list)
    to_judge: list[Manifest | Workload] = field(default_factory=list)
    admitted: set[Workload] = field(default_factory=set)
    """Those whose pod the guards themselves let in."""
    invalid: set[str] = field(default_factory=set)
    ungranted: set[str] = field(default_factory=set)
    """The objects of a kind that the tenant does not have yet."""
    made_for: dict[str, str] = field(default_factory=dict)
    """By the KIND/NAME of what a controller would make, that of the object in the files."""
    later: dict[str, str] = field(default_factory=dict)
    """The events of each hook that this install or upgrade does not run."""
    _autoscalers: dict[str, Manifest] = field(default_factory=dict)

    @property
    def namespace(self) -> str:
        return self.now.namespace

    async def run(self, placed: Sequence[tuple[Manifest, Kind]]) -> list[CheckFinding]:
        """The findings that no grant changes."""
        self._autoscalers = {title_of(one): one for one in self.inventory.objects[AUTOSCALERS.kind]}
        findings = await self._send_all(placed)
        for change in list(self.changes):
            if change.kind not in self.makers or title_of(change.obj) in self.invalid:
                continue
            made = self.makers[change.kind](change.obj, self.now, self.inventory)
            if isinstance(made, CheckFinding):
                findings.append(made)
            else:
                self.made_for |= {title_of(obj): title_of(change.obj) for obj in made}
                findings += await self._send_all([(obj, await self.client.resolve(obj)) for obj in made])
        self._add_newly_scaled()
        if owners_only := [title_of(obj) for obj, kind in placed if kind in _RBAC and not self._may_send(kind)]:
            blank = CheckFinding("owner-only", f"Namespace/{self.namespace}", self.namespace, "", "warning")
            findings.append(blank.saying("only an owner may apply these; they were judged for one", some(owners_only)))
        return findings

    def malformed(self, obj: Manifest) -> CheckFinding:
        message = "a field is missing or has the wrong type; `kubectl apply --dry-run=server` names it"
        return CheckFinding(dry_runs.INVALID, title_of(obj), self.namespace, message)

    async def _send_all(self, placed: Sequence[tuple[Manifest, Kind]]) -> list[CheckFinding]:
        stored = await each(lambda item: self._stored(item[1], item[0]["metadata"].get("name")), placed, _WIDTH)
        pairs = [(obj, found) for (obj, _), found in zip(placed, stored, strict=True)]
        steps = helm.steps(pairs)
        absent = {title_of(obj) for obj, found in pairs if found is None}
        self._autoscalers |= {title_of(obj): obj for obj, _ in placed if _is_sound_autoscaler(obj)}

        async def send_one(index: int) -> list[CheckFinding]:
            (obj, kind), step = placed[index], steps[index]
            if step.phases == {"later"}:
                self.later[title_of(obj)] = annotation(obj, HOOK) or ""
            try:
                return await self._send(room.Change(obj, kind, stored[index], None, step.phases), absent - step.earlier)
            except MALFORMED:
                return [self.malformed(obj)]

        lists = await each(send_one, [index for index, step in enumerate(steps) if step.phases], _WIDTH)
        taken = [
            CheckFinding("not-helms", title_of(obj), self.namespace, _NOT_HELMS, "unknown")
            for obj in helm.not_helms(pairs)
        ]
        return [*(finding for found in lists for finding in found), *taken]

    def _add_newly_scaled(self) -> None:
        """The stored workloads that an autoscaler in the files would scale."""
        given = {title_of(change.obj) for change in self.changes}
        targets = {target_of(one) for title, one in self._autoscalers.items() if title in given} - given
        for found in find_workloads(self.inventory, self._autoscalers.values()) if targets else ():
            if found.title in targets:
                self.changes.append(room.Change(found.obj, AUTOSCALERS, found.obj, found))

    def _may_send(self, kind: Kind) -> bool:
        return allows(self.sender.rules, Access("create", kind.plural, kind.group))

    async def _send(self, change: room.Change, too_late: Collection[str]) -> list[CheckFinding]:
        """`too_late` has the KIND/NAME of the objects in the files that will not be there when this one is applied."""
        obj, kind = change.obj, change.kind
        findings = [] if self.rights.may_make(kind) else [self.rights.kind_finding(obj, kind)]
        if findings and not findings[0].grant:  # nothing could make it pass
            return findings
        self.ungranted.update(finding.object for finding in findings)
        on_rights, sendable = await self._rights_in(change)
        findings += on_rights
        sent = self._may_send(kind) and not findings
        refusals = []
        # A new pod is sent below, as a workload's are.
        if sent and (kind != PODS or (change.stored and not change.is_hook)):
            answer = await dry_runs.try_object(self.sender.client, sendable, change.stored)
            if isinstance(answer, dry_runs.RefusedObject):
                refusals.append(answer)
            elif not is_secret(obj):
                change = replace(change, obj=answer)
        elif not (sent or findings or (kind in _RBAC and _is_plain(obj))):
            message = f"you may not make {kind}, so it could not be tried; ask an owner to check"
            findings.append(CheckFinding("unknown", title_of(obj), self.namespace, message, "unknown"))
        if workloads.is_workload(obj) or (not is_built_in(kind.group) and workloads.has_template(obj)):
            with contextlib.suppress(*MALFORMED if refusals else ()):  # the API server has named it
                workload, of_its_parts = await self._workload(change)
                change = replace(change, workload=workload)
                refusals += of_its_parts
                findings += self._on_node_count(workload)
        elif not is_built_in(kind.group) and kind not in self.makers:
            findings += self._on_unseen_pods(change)
        if invalid := next((refusal for refusal in refusals if refusal.is_invalid), None):
            self.invalid.add(title_of(obj))
            refusals = [invalid, *(refusal for refusal in refusals if not refusal.is_invalid)]
        if all(finding.rule != "unknown" for finding in findings):
            self._pass_to_the_judge(obj, change, is_admitted=sent and not refusals)
        self.refusals += refusals
        self.changes.append(change)
        return [*findings, *self._on_order(change, too_late)]

    async def _rights_in(self, change: room.Change) -> tuple[list[CheckFinding], Manifest]:
        """Findings on what a Role or binding grants, and the object as the API server can be asked about it."""
        obj, stored = change.obj, change.stored
        if change.kind != ROLE_BINDINGS:
            return [*self.rights.rule_findings(obj, obj.get("rules", ()))] if change.kind == ROLES else [], obj
        findings, role_exists = await self._role_of(obj)
        if stored and not (self._may_send(change.kind) or change.is_hook) and _role(stored) != _role(obj):
            message = "the role of a binding cannot change; give the binding another name"
            findings.append(CheckFinding(dry_runs.INVALID, title_of(obj), self.namespace, message))
        return findings, obj if role_exists or stored else obj | {"roleRef": samples.binding()["roleRef"]}

    def _pass_to_the_judge(self, obj: Manifest, change: room.Change, *, is_admitted: bool) -> None:
        by_the_guards = is_admitted and self.sender.is_member and not self.is_audited
        if change.workload and self._may_send(PODS):
            self.to_judge.append(change.workload)
            # A class that is yet to be made was left out of the dry run.
            if by_the_guards and not (
                change.workload.as_running or any("Class" in one["kind"] for one in self.in_files)
            ):
                self.admitted.add(change.workload)
        # The guards let an object keep what it had before them, and the Judge takes every object as new.
        elif is_judged(change.kind) and not (workloads.is_workload(obj) or (by_the_guards and change.stored)):
            self.to_judge += [] if change.kind == ROLE_BINDINGS and _names_only(obj, self.now.held) else [obj]

    def _on_order(self, change: room.Change, too_late: Collection[str]) -> Iterator[CheckFinding]:
        blank = CheckFinding("order", title_of(change.obj), self.namespace, "")
        needs = {_role(change.obj)} if change.kind == ROLE_BINDINGS else set()
        if missing := sorted(
            (helm.needs(change.workload.template) if change.workload else needs).intersection(too_late)
        ):
            yield blank.saying(_HOOK_ORDER if change.is_hook else _ORDER, ", ".join(missing))
        if change.is_hook and change.stored and not helm.is_deleted_first(change.obj):
            yield replace(blank, rule="hook-left", outcome="unknown").saying(_HOOK_LEFT)

    async def _workload(self, change: room.Change) -> tuple[Workload, list[dry_runs.RefusedObject]]:
        obj = change.obj
        stored = None if change.is_hook else change.stored
        kept = {"replicas": stored["spec"]["replicas"]} if stored and "replicas" in stored["spec"] else {}
        obj = obj | {"spec": kept | obj["spec"], "status": stored.get("status", {}) if stored else {}}
        pods = self.inventory.pods_of(stored) if stored else []
        workload = Workload.of(pods[0] if pods and change.kind == PODS else obj, pods, self._autoscalers.values())
        if obj["kind"] == DAEMON_SETS.kind and self.nodes is not None:
            nodes = sum(workloads.runs_a_daemon(node, workload.pod) for node in self.nodes)
            workload = replace(workload, replicas=nodes)
        workload = workload.out_of_its_queue(self.now)
        refusals: list[dry_runs.RefusedObject] = []
        if self._may_send(PODS) and not (stored and change.kind == PODS):
            to_come = set(map(title_of, self.in_files))
            is_filled_in = self.now.counts_on_fill_in and not self.is_audited
            workload, refusals = await dry_runs.try_parts(
                self.sender.client, workload, self.namespace, to_come, is_filled_in=is_filled_in
            )
        return workload.without_our_defaults(self.inventory), refusals

    def _on_node_count(self, workload: Workload) -> list[CheckFinding]:
        if workload.obj["kind"] != DAEMON_SETS.kind or self.nodes is not None or workload.obj["status"]:
            return []
        message = "you may not list nodes, so only one of its pods was counted; ask an admin to check"
        return [CheckFinding("node-count", workload.title, self.namespace, message, "unknown")]

    def _on_unseen_pods(self, change: room.Change) -> list[CheckFinding]:
        """For another project's object that has no pod template, and yet seems to bring pods."""
        obj, stored = change.obj, change.stored
        if stored and obj.get("spec") == stored.get("spec"):
            return []
        ours = (one for kind in workloads.KINDS for one in self.inventory.objects[kind.kind])
        owns_some = stored is not None and any(is_owned_by(one, stored["metadata"]["uid"]) for one in ours)
        if not (
            owns_some or may_run_pods(obj.get("spec")) or title_of(obj) in map(target_of, self._autoscalers.values())
        ):
            return []
        message = "its operator makes pods of it, which cannot be tried beforehand; watch its events once it is applied"
        return [CheckFinding("operator-pods", title_of(obj), self.namespace, message, "unknown")]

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


def _role(binding: Manifest) -> str:
    return title_in(binding["roleRef"])


def _is_sound_autoscaler(obj: Manifest) -> bool:
    try:
        is_one = obj["kind"] == AUTOSCALERS.kind and bool(target_of(obj))
        return is_one and bool(0 <= obj["spec"].get("minReplicas", 1) <= obj["spec"]["maxReplicas"])
    except MALFORMED:
        return False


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
