"""What the controller of a tenants' kind must watch, trimmed to what is read, and whom each change wakes."""

import functools
from collections.abc import Iterable

from platformkit.model import Kind, Manifest
from platformkit.model.kinds import EVENTS, NAMESPACES, NODES, PODS, QUOTAS
from platformkit.runtime import Index, Key, Reader, Watch
from tenancy import Platform, Tenant
from tenancy.api import names
from tenancy.planning.ownership import tenant_of
from tenancy.planning.workloads import UNFINISHED
from tenancy.views.pods import summary
from tenancy.views.workloads import refusal

_NAMESPACES_BY_TENANT = Index(NAMESPACES, lambda namespace: [tenant_of(namespace)])
TROUBLED_PODS = Index(PODS, lambda pod: _owner_if_troubled(pod))
"""Summaries of pods that have a problem, by the Key of the object that they run for."""
REFUSALS = Index(EVENTS, lambda event: [(event["metadata"]["namespace"], event.get("workloadUid"))])
"""Summaries of FailedCreate events, by the namespace and uid of their workload."""


def of_tenants(kind: Kind) -> list[Watch]:
    def inside(namespace: Manifest, reader: Reader) -> Iterable[Key]:
        return reader.keys(kind, namespace=namespace["metadata"]["name"])

    def of_tenant(tenant: Manifest, reader: Reader) -> Iterable[Key]:
        for namespace in reader.lookup(_NAMESPACES_BY_TENANT, tenant["metadata"]["name"]):
            yield from inside(namespace, reader)

    return [
        Watch(Platform, lambda _, reader: reader.keys(kind)),
        Watch(Tenant, of_tenant),
        Watch(NAMESPACES, inside, labels=names.TENANT_LABEL, transform=_labels),
    ]


def of_gpus(kind: Kind, field: str) -> list[Watch]:
    asking = Index(kind, lambda obj: ["spec" not in obj or field in obj["spec"]])  # a stub may want one

    def beside(quota: Manifest, reader: Reader) -> Iterable[Key]:
        return reader.keys(kind, namespace=quota["metadata"]["namespace"]) if "spec" in quota else ()

    def with_gpus(node: Manifest, reader: Reader) -> Iterable[Key]:
        tiered = any(key.endswith("/tier") or "/dra." in key for key in node["metadata"].get("labels", ()))
        return map(Key.of, reader.lookup(asking, True)) if tiered else ()

    return [
        Watch(QUOTAS, beside, labels=names.MANAGED_LABEL, transform=_gpu_limits),
        Watch(NODES, with_gpus, transform=_labels, when=lambda old, new: _labels(old) != _labels(new)),
    ]


def of_pods(label: str) -> Watch:
    trim = functools.partial(summary, owner_label=label)
    return Watch(PODS, lambda pod, _: _owner_if_troubled(pod), labels=label, fields=UNFINISHED, transform=trim)


def of_refusals(workload: Kind) -> Watch:
    """A StatefulSet or a Job says only in an Event that its pods were refused."""

    def owner(event: Manifest, reader: Reader) -> Iterable[str]:
        found = reader.get(workload, event.get("workload", ""), namespace=event["metadata"]["namespace"])
        references = found["metadata"].get("ownerReferences", ()) if found else ()
        return [reference["name"] for reference in references if reference.get("controller")]

    return Watch(
        EVENTS,
        owner,
        fields={"reason": "FailedCreate", "involvedObject.kind": workload.kind},
        transform=_refusal,
    )


def _refusal(event: Manifest) -> Manifest:
    workload = event["involvedObject"]
    reason, message, _ = refusal("its pods", event.get("message", ""))
    return {
        "workload": workload.get("name", ""),
        "workloadUid": workload.get("uid"),
        "lastTimestamp": event.get("lastTimestamp") or "",
        "refusal": (reason, message),
    }


def _owner_if_troubled(pod: Manifest) -> Iterable[Key]:
    return [Key(pod["owner"], pod["metadata"]["namespace"])] if pod.get("owner") and pod.get("problem") else ()


def _labels(obj: Manifest) -> Manifest:
    return {"metadata": {"labels": obj["metadata"].get("labels", {})}}


def _gpu_limits(quota: Manifest) -> Manifest:
    return {"spec": quota.get("spec", {})} if quota["metadata"]["name"].startswith(names.gpu_class("")) else {}
