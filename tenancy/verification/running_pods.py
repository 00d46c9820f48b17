"""Judges the pods and resource claims that are there now: they outlast a lift, and can be older than the guards."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import orjson

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import PODS, RESOURCE_CLAIMS
from platformkit.model.metadata import label
from tenancy.api.names import GROUP, spare_gpu_class
from tenancy.guards import samples
from tenancy.guards.judging import Answer, ask
from tenancy.planning import pod_security, workloads
from tenancy.reconcile.observe import FEW
from tenancy.verification.findings import CLUSTER, REAPPLY, Finding, Outcome
from tenancy.verification.snapshot import Snapshot

# The rules that keep a pod from others' nodes, disks, GPUs and credentials. A pod may outlast a change of the rest,
# such as a registry or a budget.
_ESCAPES = re.compile(r"(host|placement|disks|tokens)/|gpus/(resource-claims|spare-|variable|prefix|annotation)")
_NAMES_GPUS = re.compile("NVIDIA|CUDA|VISIBLE_DEVICES")
_ADDRESSES = ("cni.projectcalico.org/", "k8s.v1.cni.cncf.io/network-status", "k8s.ovn.org/")
"""Where network plugins note each pod's own addresses."""
_FIX = "mend its workload, or allow that in the Tenant; then delete the pod, so that its replacement is judged"
_CLAIM_FIX = "delete it and the pods that use it, or allow that in the Tenant"


async def check_running_pods(client: Client, cluster: Snapshot, selected: Sequence[str]) -> list[Finding]:
    """Pods that are alike are judged once. A namespace in audit mode is a breach already."""
    tenants = _enforced(cluster, selected)
    alike: dict[tuple[str, bytes], list[str]] = defaultdict(list)

    def note(pod: Manifest) -> None:
        if (namespace := pod["metadata"]["namespace"]) in tenants:
            alike[namespace, orjson.dumps(_as_template(pod))].append(pod["metadata"]["name"])

    for scope in _scopes(tenants):
        await client.list(PODS, namespace=scope, fields=workloads.UNFINISHED, transform=note)
    if not alike:
        return []
    control = await _ask(
        client,
        workloads.template_of(samples.pod(hostPID=True, nodeName=samples.NAME)),
        samples.NAME,
        {"metadata": {"name": samples.NAME}},
    )
    if control.problem or not (control.broken and control.pod_security):
        message = f"running pods cannot be judged: {control.problem or 'a pod that breaks rules got no warning'}"
        return [Finding("pods", Outcome.UNKNOWN, message, fix=REAPPLY, reaches=CLUSTER)]

    async def judge(key: tuple[str, bytes]) -> Finding | None:
        namespace, template = key
        tenant = tenants[namespace]
        first, *others = alike[key]
        finding = Finding("pods", Outcome.BREACHED, "", (tenant,), namespace, f"Pod/{namespace}/{first}", _FIX)
        found = await _judge(client, finding, orjson.loads(template), cluster.observed[tenant].namespaces[namespace])
        return (
            replace(found, message=f"{found.message} (and {len(others)} more like it)") if found and others else found
        )

    failures = list(filter(None, await each(judge, alike, width=8)))
    sound = {namespace for namespace, _ in alike} - {finding.namespace for finding in failures}
    held = "its pods keep to Pod Security and the guards"
    return failures + [Finding("pods", Outcome.HOLDS, held, (tenants[name],), name) for name in sorted(sound)]


async def check_resource_claims(client: Client, cluster: Snapshot, selected: Sequence[str]) -> list[Finding]:
    """A pod may use any claim that is there, and no quota counts one of another class."""
    tenants = _enforced(cluster, selected)
    alike: dict[tuple[str, bytes], str] = {}

    def note(claim: Manifest) -> None:
        if (namespace := claim["metadata"]["namespace"]) in tenants:
            alike[namespace, orjson.dumps(claim["spec"])] = claim["metadata"]["name"]

    async def judge(key: tuple[str, bytes]) -> Finding:
        namespace, spec = key
        tenant = tenants[namespace]
        claim = samples.resource_claim() | {"spec": orjson.loads(spec)}
        answer = await ask(client, claim, tenant, namespace, _settings(cluster.observed[tenant].namespaces[namespace]))
        title = f"{RESOURCE_CLAIMS.kind}/{namespace}/{alike[key]}"
        found = Finding("resource-claims", Outcome.HOLDS, "it keeps to the guard", (tenant,), namespace, title)
        if answer.broken:
            message = f"a guard would refuse it today: {answer.broken[0][1]}"
            return replace(found, outcome=Outcome.BREACHED, message=message, fix=_CLAIM_FIX)
        if answer.problem:
            return replace(found, outcome=Outcome.UNKNOWN, message=f"it could not be judged: {answer.problem}")
        return found

    for scope in _scopes(tenants) if cluster.has_dra else ():
        await client.list(RESOURCE_CLAIMS, namespace=scope, transform=note)
    return await each(judge, alike, width=8)


def _enforced(cluster: Snapshot, selected: Sequence[str]) -> dict[str, str]:
    """Each namespace's tenant."""
    return {
        namespace: name
        for name in selected
        for namespace in cluster.namespaces_of(name)
        if not cluster.is_audited(name, namespace)
    }


def _scopes(namespaces: Collection[str]) -> Sequence[str | None]:
    return list(namespaces) if len(namespaces) <= FEW else [None]


async def _judge(client: Client, breach: Finding, pod: Manifest, namespace: Manifest) -> Finding | None:
    tenant = breach.tenants[0]
    level = label(namespace, "pod-security.kubernetes.io/enforce")
    answer = await _ask(client, pod, tenant, namespace)
    if answer.pod_security:
        beyond = await _ask(client, pod_security.without_what_baseline_allows(pod), tenant, namespace)
        if beyond.pod_security:
            message = f"it can reach its node, and every pod there: {beyond.beyond_baseline}"
            found = replace(breach, message=message, reaches=CLUSTER)
            return replace(found, outcome=Outcome.LIFTED, fix=None) if level == "privileged" else found
        if level not in ("baseline", "privileged"):
            return replace(breach, message=f"it breaks Pod Security's restricted level: {answer.pod_security}")
        answer = replace(answer, problem=answer.problem or beyond.problem)
    if broken := [message for rule, message in answer.broken if _ESCAPES.match(rule)]:
        return replace(breach, message=f"a guard would refuse it today: {broken[0]}")
    if answer.problem:
        message = f"it could not be judged: {answer.problem}"
        return replace(breach, outcome=Outcome.UNKNOWN, message=message, fix=None, reaches=CLUSTER)
    return None


async def _ask(client: Client, pod: Manifest, tenant: str, namespace: Manifest) -> Answer:
    template = samples.manifest("v1", "PodTemplate", template=pod)
    return await ask(client, template, tenant, namespace["metadata"]["name"], _settings(namespace))


def _settings(namespace: Manifest) -> dict[str, str]:
    annotations = namespace["metadata"].get("annotations", {})
    settings = {key: value for key, value in annotations.items() if key.startswith(f"{GROUP}/")}
    return settings | {f"{GROUP}/fill-in": "false"}


def _as_template(pod: Manifest) -> Manifest:
    """Without what the cluster gave it, what differs between replicas, and values that no rule reads."""
    spec = pod["spec"]
    for field in ("nodeName", "hostname", "subdomain", "priority", "preemptionPolicy"):
        spec.pop(field, None)
    if not spec.get("priorityClassName", "").startswith(("system-", spare_gpu_class(""))):
        spec.pop("priorityClassName", None)  # it may be the cluster's default
    if any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", ())):
        spec["tolerations"] = [
            one for one in spec.get("tolerations", ()) if not one.get("key", "").startswith("node.kubernetes.io/")
        ]
    # A debug container stays in the spec for good, so it counts only until it ends.
    statuses = pod["status"].get("ephemeralContainerStatuses", ())
    ended = {one["name"] for one in statuses if "terminated" in one.get("state", ())}
    for debugger in spec.pop("ephemeralContainers", ()):
        if debugger["name"] not in ended:
            spec["containers"].append({key: value for key, value in debugger.items() if key != "targetContainerName"})
    for container in workloads.containers_of(pod):
        container["env"] = [one for one in container.get("env", ()) if _NAMES_GPUS.search(one["name"])]
        for field in ("command", "args", "volumeMounts"):
            container.pop(field, None)
    for number, volume in enumerate(spec.get("volumes", ())):
        if volume["name"].startswith("kube-api-access-") and "projected" in volume:
            volume["name"] = f"kube-api-access-{number}"
    given = pod["metadata"].get("annotations", {})
    annotations = {key: value for key, value in given.items() if not key.startswith(_ADDRESSES)}
    return {"metadata": {"annotations": annotations}, "spec": spec}
