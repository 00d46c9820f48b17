"""Reading the metadata of a manifest."""

from platformkit.model.resource import Manifest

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
