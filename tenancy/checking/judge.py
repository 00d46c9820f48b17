"""Asks the API server which of the guards' rules, and which Pod Security level, an object would break.

Each object goes as a dry run into our own namespace, with the proposed settings on it, where the warning policies judge
it. So the answer does not depend on the tenant's present quota, Pod Security level or service accounts.

A member can send them only into their own namespace, where the warning policies answer the same beside any refusal.
"""

import asyncio
import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from platformkit.client import Client, DeadlineExceeded
from platformkit.client.errors import WaitTimedOut
from platformkit.client.retries import attempts
from platformkit.errors import Refused
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import PRIORITY_CLASSES
from rbac.roles import cluster_role_name
from tenancy.api.names import SYSTEM_NAMESPACE
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import title_of
from tenancy.checking.remedies import HOST_ACCESS, POD_SECURITY, remedy
from tenancy.checking.workloads import Workload
from tenancy.guards import samples
from tenancy.guards.judging import SILENCE, Answer, ask
from tenancy.guards.table import GUARDS
from tenancy.planning import pod_security, workloads
from tenancy.planning.cost import Proposal

NOT_INSTALLED = (
    "the guards that do the judging are not installed, or are of an older release; run `platformkit install`"
)
_FRESH_INSTALL_SECONDS = 10
_AS_RUNNING = "its running pods were given containers that a dry run is not; if the next ones are too"
_BREAKS = {
    POD_SECURITY: "its pods break Pod Security's restricted level",
    HOST_ACCESS: "its pods break Pod Security's baseline level; if they can do without, no lift is needed",
}


def is_judged(kind: Kind) -> bool:
    """Whether `Judge.findings` takes objects of this kind."""
    requests = (request for guard in GUARDS if any(rule.audited for rule in guard.rules) for request in guard.requests)
    return kind in workloads.KINDS or any(
        kind.group in request["apiGroups"] and kind.plural in request["resources"] for request in requests
    )


@dataclass(frozen=True)
class Judge:
    client: Client
    as_member: bool = False
    """Send the dry runs into the proposal's namespace, and use only a developer's rights."""
    priorities_to_come: Mapping[str, int] = field(default_factory=dict)
    """The values of the PriorityClasses in the user's files."""
    _priorities: dict[str, int] = field(default_factory=dict, init=False)
    _heard_by: float = field(default_factory=lambda: time.monotonic() + _FRESH_INSTALL_SECONDS)
    _reading_priorities: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def require_ready(self) -> None:
        """A pod that breaks rules must be heard of, or no silence would mean anything."""
        proposal = Proposal(Tenant.new(samples.NAME, owners=["nobody"]), Platform.new("default"), samples.NAME)
        pod = workloads.template_of(samples.pod(hostPID=True, nodeName=samples.NAME))
        answer = None
        try:
            async for _ in attempts(_FRESH_INSTALL_SECONDS, "the warning policies"):
                answer = await self._ask_about_pod(proposal, pod, pod)
                if answer.broken and answer.pod_security and not answer.problem:
                    return
        except DeadlineExceeded:
            if answer is None:
                raise
            raise Refused(NOT_INSTALLED + (f" ({answer.problem})" if answer.problem else "")) from None

    async def findings(self, obj: Manifest | Workload, proposal: Proposal) -> list[CheckFinding]:
        """For a workload, those on its pods and its claim templates. The kind must be one that a guard looks at."""
        if isinstance(obj, Workload):
            return await self._on_workload(obj, proposal)
        if workloads.is_workload(obj):
            return await self._on_workload(Workload.of(obj), proposal)
        blank = CheckFinding("", title_of(obj), proposal.namespace, "")
        return _findings(blank, obj, await self._ask(_sendable(obj, proposal), proposal), proposal)

    async def findings_on_existing(self, obj: Manifest | Workload, proposal: Proposal) -> list[CheckFinding]:
        """A binding that is there keeps working, and an admin can make it again, so it is no reason for a lift."""
        found = await self.findings(obj, proposal)
        if isinstance(obj, Workload) or obj["kind"] != "RoleBinding":
            return found
        kept = "it keeps working, but only an admin could make it again: "
        return [replace(one, outcome="warning", message=kept + one.message, grant={}, risk=None) for one in found]

    async def _on_workload(self, workload: Workload, proposal: Proposal) -> list[CheckFinding]:
        blank = CheckFinding("", workload.title, proposal.namespace, "", is_workload=True)
        found: dict[tuple[str, str], CheckFinding] = {}
        for is_doubtful, pod in enumerate(workload.out_of_its_queue(proposal).for_the_guards()):
            for one in _findings(blank, pod, await self._judge_pod(pod, workload.template, proposal), proposal):
                doubt = replace(one, outcome="unknown").saying(f"{_AS_RUNNING}, {one.cause}", one.detail)
                found.setdefault((one.rule, str(one.grant)), doubt if is_doubtful else one)
        for claim in workloads.claims_of(workload.obj):
            for one in _findings(blank, claim, await self._ask(claim, proposal), proposal):
                found.setdefault((one.rule, str(one.grant)), one)
        return list(found.values())

    async def _judge_pod(self, pod: Manifest, template: Manifest, proposal: Proposal) -> Answer:
        filled = map(pod_security.filled_in, (pod, template)) if proposal.counts_on_fill_in else (pod, template)
        answer = await self._ask_about_pod(proposal, *filled)
        broken = [one for one in answer.broken if one[0] != "placement/priority" or await self._preempts(pod, proposal)]
        if answer.pod_security and proposal.pod_security != "privileged":
            beyond = await self._ask_about_pod(
                proposal, *map(pod_security.without_what_baseline_allows, (pod, template))
            )
            if beyond.beyond_baseline:
                broken.append((HOST_ACCESS, beyond.beyond_baseline))
            elif proposal.pod_security == "restricted":
                broken.append((POD_SECURITY, answer.pod_security))
            answer = replace(answer, problem=answer.problem or beyond.problem)
        return replace(answer, broken=broken)

    async def _preempts(self, pod: Manifest, proposal: Proposal) -> bool:
        """A template names its class without its value, so the policy warns of any."""
        name = pod["spec"]["priorityClassName"]
        if_missing = self.priorities_to_come.get(name, 1)
        if self.as_member:  # who cannot read the class, but a pod is given its value
            answer = await self._ask(samples.pod(priorityClassName=name), proposal)
            return "placement/priority" in dict(answer.broken) or (bool(answer.problem) and if_missing > 0)
        async with self._reading_priorities:
            if not self._priorities:  # every cluster has its two system classes
                classes = await self.client.list(PRIORITY_CLASSES)
                self._priorities.update({one["metadata"]["name"]: one["value"] for one in classes})
        return self._priorities.get(name, if_missing) > 0

    async def _ask_about_pod(self, proposal: Proposal, pod: Manifest, written: Manifest) -> Answer:
        """As a template, of which Pod Security only warns. `written` is the pod before admission has added to it."""
        spec = {key: value for key, value in pod["spec"].items() if key != "ephemeralContainers"}
        if not self.as_member:
            return await self._ask(
                samples.manifest("v1", "PodTemplate", template={"metadata": pod["metadata"], "spec": spec}), proposal
            )
        spec = {key: value for key, value in spec.items() if key != "activeDeadlineSeconds"}
        metadata = pod["metadata"] | {"labels": pod["metadata"].get("labels") or {"app": samples.NAME}}
        template = {"metadata": metadata, "spec": spec | {"restartPolicy": "Always"}}
        answer = await self._ask(samples.manifest("v1", "ReplicationController", spec={"template": template}), proposal)
        # A tenant's namespace may warn at a lower level than it enforces, so only a pod tells.
        itself = await self._ask(samples.manifest("v1", "Pod") | pod_security.stand_alone(written), proposal)
        problem = None if itself.pod_security else itself.problem
        return Answer(answer.broken, itself.pod_security, answer.problem or problem)

    async def _ask(self, obj: Manifest, proposal: Proposal) -> Answer:
        sent_to = proposal.namespace if self.as_member else SYSTEM_NAMESPACE
        answer = None
        # After an install, the warning policies take a second to be heard.
        with contextlib.suppress(WaitTimedOut):
            async for _ in attempts(max(self._heard_by - time.monotonic(), 0), "the warning policies"):
                where = (proposal.tenant.name, proposal.namespace)
                answer = await ask(self.client, obj, *where, proposal.annotations(), sent_to=sent_to)
                if answer.problem != SILENCE:
                    break
        assert answer
        return answer


def _sendable(obj: Manifest, proposal: Proposal) -> Manifest:
    """Without what the server would stumble on before it asks the policies, and without any Secret's value."""
    obj = {key: value for key, value in obj.items() if key != "status"}
    if obj["kind"] == "Service":
        spec = {key: value for key, value in obj["spec"].items() if key not in ("clusterIPs", "healthCheckNodePort")}
        spec["clusterIP"] = "None" if spec.get("clusterIP") == "None" else None
        return obj | {"spec": spec | {"ports": [port | {"nodePort": None} for port in spec.get("ports") or ()]}}
    if obj["kind"] == "RoleBinding":
        accounts = {"namespace": proposal.namespace}
        subjects = [accounts | one if one["kind"] == "ServiceAccount" else one for one in obj.get("subjects") or ()]
        return samples.binding(*subjects, role=cluster_role_name("viewer"))
    if obj["kind"] in ("Secret", "ConfigMap"):
        data = dict.fromkeys([*(obj.get("data") or ()), *(obj.get("stringData") or ())], "")
        stub = samples.manifest("v1", obj["kind"], data=data)
        if obj.get("type") == "kubernetes.io/service-account-token":
            stub = samples.with_metadata(stub, annotations={"kubernetes.io/service-account.name": "default"})
            stub["type"] = obj["type"]
        return stub
    return obj


def _findings(blank: CheckFinding, judged: Manifest, answer: Answer, proposal: Proposal) -> list[CheckFinding]:
    found = []
    for rule, message in answer.broken:
        fix = remedy(rule, judged, proposal)
        said = (_BREAKS[rule], message) if rule in _BREAKS else (fix.message or message,)
        finding = replace(blank, rule=rule).saying(*said)
        found.append(replace(finding, grant=fix.grant, risk=fix.risk, admin_fix=fix.admin_fix))
    if answer.problem:
        found.append(replace(blank, rule="unknown", outcome="unknown").saying("it could not be judged", answer.problem))
    return found
