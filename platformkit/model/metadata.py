"""The metadata of a manifest: the forms of names, labels, annotations and label selectors."""

from collections.abc import Mapping

from platformkit.model.resource import Manifest

DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
"""The name of a namespace, for one: at most 63 characters, and no dot."""

DNS_SUBDOMAIN_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
"""What stands between two dots of a subdomain: a label of any length."""

DNS_SUBDOMAIN = rf"{DNS_SUBDOMAIN_PART}(\.{DNS_SUBDOMAIN_PART})*"
"""The name of most objects. Kubernetes limits only the whole, to 253 characters, which the pattern does not check."""

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

ObjectKey = tuple[str, str | None, str]


def key_of(obj: Manifest) -> ObjectKey:
    return obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"]


def label(obj: Manifest, key: str) -> str | None:
    value: str | None = obj["metadata"].get("labels", {}).get(key)
    return value


def annotation(obj: Manifest, key: str) -> str | None:
    value: str | None = obj["metadata"].get("annotations", {}).get(key)
    return value


def terminating(obj: Manifest) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def matches(selector: Manifest, labels: Mapping[str, str]) -> bool:
    for test in selector.get("matchExpressions", ()):
        listed = test["operator"] in ("In", "NotIn")
        found = labels.get(test["key"]) in test["values"] if listed else test["key"] in labels
        if found != (test["operator"] in ("In", "Exists")):
            return False
    return bool(selector.get("matchLabels", {}).items() <= labels.items())


def requirements(selector: Manifest) -> list[Manifest]:
    """All that a selector asks, as match expressions."""
    labels = selector.get("matchLabels", {})
    exact = [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]
    return [*exact, *selector.get("matchExpressions", ())]


def is_owned_by(obj: Manifest, uid: str | None) -> bool:
    return any(owner["uid"] == uid for owner in obj["metadata"].get("ownerReferences", ()))
