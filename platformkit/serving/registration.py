"""The objects that point the API server at a server, as pure data."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from platformkit.model import Kind, Manifest
from platformkit.model.kinds import SERVICES
from platformkit.serving.admission.webhooks import Webhook

MUTATING = Kind(
    "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", False
)
VALIDATING = Kind(
    "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False
)
API_SERVICES = Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False)
SYSTEM_NAMESPACES = ("kube-node-lease", "kube-public", "kube-system")
OWNER = "platformkit.io/server"

# Without this, a webhook that is down or denies the update would block deleting the object and its namespace.
_ONLY_REMOVES_FINALIZERS = " && ".join(
    [
        "request.operation == 'UPDATE'",
        "has(oldObject.metadata.deletionTimestamp)",
        "has(oldObject.metadata.finalizers)",
        "(!has(object.metadata.finalizers) || object.metadata.finalizers.all(f, f in oldObject.metadata.finalizers))",
        "object.size() == oldObject.size()",
        "object.all(k, k == 'metadata' || (k in oldObject && object[k] == oldObject[k]))",
        "['labels', 'annotations', 'ownerReferences'].all(k, k in object.metadata"
        " ? k in oldObject.metadata && object.metadata[k] == oldObject.metadata[k] : !(k in oldObject.metadata))",
    ]
)


@dataclass(frozen=True)
class Address:
    """The Service through which the API server calls."""

    name: str
    namespace: str
    port: int

    @property
    def dns_name(self) -> str:
        return f"{self.name}.{self.namespace}.svc"

    @property
    def cluster_name(self) -> str:
        """The name of the cluster-scoped objects."""
        return f"{self.name}.{self.namespace}"

    @property
    def secret(self) -> str:
        return f"{self.name}-tls"

    def reference(self) -> Manifest:
        return {"name": self.name, "namespace": self.namespace, "port": self.port}

    def new(self, kind: Kind, name: str, **fields: Any) -> Manifest:
        metadata = {"name": name, "annotations": {OWNER: f"{self.namespace}/{self.name}"}}
        namespace = {"namespace": self.namespace} if kind.namespaced else {}
        return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata | namespace, **fields}

    def owns(self, obj: Manifest) -> bool:
        return bool(obj["metadata"].get("annotations", {}).get(OWNER) == f"{self.namespace}/{self.name}")


def pod_service(address: Address, selector: Mapping[str, str], *, before_ready: bool) -> Manifest:
    port = {"name": "https", "port": address.port, "targetPort": address.port}
    spec = {"selector": dict(selector), "ports": [port], "publishNotReadyAddresses": before_ready}
    metadata = {"name": address.name, "namespace": address.namespace}  # unmarked: whoever deploys it owns it
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def external_service(address: Address, host: str) -> Manifest:
    return address.new(SERVICES, address.name, spec={"type": "ExternalName", "externalName": host})


def webhook_configuration(address: Address, kind: Kind, webhooks: list[Webhook[Any]], bundle: bytes) -> Manifest:
    return address.new(kind, address.cluster_name, webhooks=[_entry(address, webhook, bundle) for webhook in webhooks])


def _entry(address: Address, webhook: Webhook[Any], bundle: bytes) -> Manifest:
    kind = webhook.kind.resource_kind
    excluded = sorted({*SYSTEM_NAMESPACES, address.namespace})
    rule = {
        "apiGroups": [kind.group],
        "apiVersions": [kind.version],
        "resources": [kind.plural],
        "operations": webhook.operations,
        "scope": "Namespaced" if kind.namespaced else "Cluster",
    }
    return {
        "name": f"{webhook.name}.{address.name}",
        "clientConfig": _client_config(address, webhook.path, bundle),
        "rules": [rule],
        "matchPolicy": "Equivalent",  # otherwise another version of the kind would bypass the webhook
        "namespaceSelector": {
            "matchLabels": webhook.namespace_labels,
            "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": excluded}],
        },
        "objectSelector": {"matchLabels": webhook.labels},
        "matchConditions": [{"name": "more-than-removing-finalizers", "expression": f"!({_ONLY_REMOVES_FINALIZERS})"}],
        "failurePolicy": "Ignore" if webhook.fail_open else "Fail",
        "timeoutSeconds": webhook.timeout,
        "sideEffects": "NoneOnDryRun",
        "admissionReviewVersions": ["v1"],
        **({"reinvocationPolicy": "IfNeeded"} if webhook.mutating else {}),
    }


def conversion_block(address: Address, path: str, bundle: bytes) -> Manifest:
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": _client_config(address, path, bundle)}
    return {"strategy": "Webhook", "webhook": webhook}


def api_service_name(kind: Kind) -> str:
    return f"{kind.version}.{kind.group}"


def api_service(address: Address, kind: Kind, bundle: bytes) -> Manifest:
    spec = {
        "group": kind.group,
        "version": kind.version,
        "service": address.reference(),
        "caBundle": base64.b64encode(bundle).decode(),
        "groupPriorityMinimum": 100,  # below CRDs' 1000, so that a bare name keeps its meaning in kubectl
        "versionPriority": 100,
    }
    return address.new(API_SERVICES, api_service_name(kind), spec=spec)


def _client_config(address: Address, path: str, bundle: bytes) -> Manifest:
    return {"service": address.reference() | {"path": path}, "caBundle": base64.b64encode(bundle).decode()}


def bundle_in(obj: Manifest) -> bytes:
    """The caBundle of a webhook configuration, an APIService or a CRD."""
    spec = obj.get("spec", {})
    webhook = next(iter(obj.get("webhooks") or ()), None) or spec.get("conversion", {}).get("webhook", {})
    return base64.b64decode(webhook.get("clientConfig", spec).get("caBundle", ""))
