"""An admission webhook's registration, and what it matches."""

from collections.abc import Mapping
from dataclasses import dataclass

from platformkit.doctor.cluster import Cluster
from platformkit.model import Kind, Manifest
from platformkit.model.metadata import matches

_API = "admissionregistration.k8s.io/v1"
_CONFIGURATIONS = {
    "mutating": Kind(_API, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", False),
    "validating": Kind(_API, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False),
}


@dataclass(frozen=True, slots=True)
class Webhook:
    type: str
    configuration: str
    spec: Manifest

    def __str__(self) -> str:
        return f"{self.type} webhook {self.spec['name']} in {self.configuration}"

    @property
    def fails_closed(self) -> bool:
        return self.spec.get("failurePolicy") != "Ignore"

    @property
    def series(self) -> dict[str, str]:
        """The labels of its metrics."""
        return {"name": self.spec["name"], "type": "admit" if self.type == "mutating" else "validating"}

    def operations(self, kind: Kind) -> set[str]:
        """Which of CREATE and UPDATE it is called for."""
        named = {
            operation
            for rule in self.spec.get("rules") or ()
            if {"*", kind.group} & set(rule["apiGroups"])
            and {"*", "*/*", kind.plural} & set(rule["resources"])
            and rule.get("scope", "*") in ("*", "Namespaced" if kind.namespaced else "Cluster")
            for operation in rule["operations"]
        }
        return {operation for operation in ("CREATE", "UPDATE") if {"*", operation} & named}

    def selects(self, selector: str, labels: Mapping[str, str]) -> bool:
        """Whether its `namespaceSelector` or `objectSelector` takes these labels."""
        return matches(self.spec.get(selector) or {}, labels)

    def wanted_labels(self) -> dict[str, str]:
        """Labels that would get an object past its objectSelector."""
        selector = self.spec.get("objectSelector") or {}
        tests = [test for test in selector.get("matchExpressions", ()) if test["operator"] in ("In", "Exists")]
        return {test["key"]: test.get("values", ["true"])[0] for test in tests} | dict(selector.get("matchLabels", {}))


async def registered(cluster: Cluster) -> list[Webhook]:
    return [
        Webhook(type, configuration["metadata"]["name"], spec)
        for type, kind in _CONFIGURATIONS.items()
        for configuration in await cluster.all(kind)
        for spec in configuration.get("webhooks") or ()
    ]
