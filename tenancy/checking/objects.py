"""From a user's documents to the objects that the API server would be sent. Pure."""

import base64
from collections.abc import Iterable
from typing import Any

from platformkit.files.documents import Document
from platformkit.model import Manifest
from platformkit.model.metadata import annotation

HOOK = "helm.sh/hook"
MALFORMED = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)
"""What reading an object of the wrong shape raises. The API server says so first, if the caller may send it."""
_AMOUNTS = ("requests", "limits")
_IMAGES = ("image", "imageName", "containers")
_SERVER_SET = (
    *("creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields"),
    *("resourceVersion", "selfLink", "uid"),
)


def objects_of(documents: Iterable[Document], namespace: str) -> list[Manifest]:
    """Each with a namespace, and each once: of two with one name, the last is what the cluster ends up with."""
    found: dict[object, Manifest] = {}
    for index, document in enumerate(documents):
        if document.data.keys() == {"Pulled", "Digest"}:  # Helm prints this first, for a chart from a registry
            continue
        obj = _read(document)
        metadata = obj["metadata"]
        metadata["namespace"] = metadata.get("namespace") or namespace
        group = obj["apiVersion"].rpartition("/")[0]
        found[group, obj["kind"], metadata["namespace"], metadata.get("name") or index, annotation(obj, HOOK)] = obj
    return list(found.values())


def named_by_all(documents: Iterable[Document]) -> str | None:
    """The first object's namespace, if each names one."""
    named = [obj["metadata"]["namespace"] for obj in objects_of(documents, "")]
    return named[0] if named and all(named) else None


def name_of(obj: Manifest) -> str:
    return str(obj["metadata"].get("name") or obj["metadata"]["generateName"])


def title_of(obj: Manifest) -> str:
    return f"{obj['kind']}/{name_of(obj)}"


def title_in(reference: Manifest) -> str:
    """The title of what an ownerReference, a roleRef or a scaleTargetRef names."""
    return f"{reference['kind']}/{reference['name']}"


def priorities_of(objects: Iterable[Manifest]) -> dict[str, int]:
    values = {name_of(obj): obj.get("value", 0) for obj in objects if obj["kind"] == "PriorityClass"}
    return {name: value for name, value in values.items() if isinstance(value, int)}


def is_secret(obj: Manifest) -> bool:
    return (obj["apiVersion"], obj["kind"]) == ("v1", "Secret")


def may_run_pods(value: object) -> bool:
    """Whether the spec of another project's object names an image or compute, from which its operator makes pods."""
    if isinstance(value, dict):
        is_compute = any(isinstance(value.get(part), dict) and {"cpu", "memory"} & {*value[part]} for part in _AMOUNTS)
        return is_compute or any(value.get(key) for key in _IMAGES) or may_run_pods(list(value.values()))
    return isinstance(value, list) and any(map(may_run_pods, value))


def _read(document: Document) -> Manifest:
    obj: Manifest = _without_nulls(document.data)
    obj.pop("status", None)
    for key in ("apiVersion", "kind"):
        if not (isinstance(obj.get(key), str) and obj[key]):
            raise document.error((key,), "is missing, or is not text; every object needs an apiVersion and a kind")
    if not all(parts := obj["apiVersion"].split("/")) or len(parts) > 2 or "%" in obj["apiVersion"]:
        raise document.error(("apiVersion",), "is not GROUP/VERSION; write it like apps/v1")
    metadata = obj.get("metadata", {})
    if not isinstance(metadata, dict):
        raise document.error(("metadata",), "must be a mapping; write `key: value` lines under it")
    for key in ("name", "generateName", "namespace"):
        if not isinstance(text := metadata.get(key, ""), str):
            raise document.error(("metadata", key), "must be text; put it in quotes")
        if text in (".", "..") or "/" in text or "%" in text:
            raise document.error(("metadata", key), "cannot be . or .., or hold / or %; choose another name")
    if not (metadata.get("name") or metadata.get("generateName")):
        raise document.error(("metadata", "name"), "is missing; add it")
    obj["metadata"] = {key: value for key, value in metadata.items() if key not in _SERVER_SET}
    for key in ("labels", "annotations"):
        _require_texts(document, ("metadata", key), metadata.get(key, {}))
    if is_secret(obj):
        for part in ("data", "stringData"):
            if isinstance(obj.get(part), dict):  # here a key with no value counts
                obj[part] = dict.fromkeys(document.data[part], "") | obj[part]
        _require_secret(document, obj)
    return obj


def _require_texts(document: Document, path: tuple[str, ...], mapping: object) -> None:
    if not isinstance(mapping, dict):
        raise document.error(path, "must be a mapping; write `key: value` lines under it")
    for key, value in mapping.items():
        if not isinstance(value, str):
            raise document.error((*path, key), "must be text; put it in quotes")


def _require_secret(document: Document, secret: Manifest) -> None:
    """Said here, as the API server's own words could quote a value."""
    for part in ("data", "stringData"):
        _require_texts(document, (part,), secret.get(part, {}))
    for key, value in secret.get("data", {}).items():
        try:
            base64.b64decode(value.replace("\n", "").replace("\r", ""), validate=True)
        except ValueError:
            raise document.error(("data", key), "is not base64; encode it, or put it under stringData") from None


def _without_nulls(value: Any) -> Any:
    """Templates leave many keys with nothing after them, which the API server reads as absent."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
