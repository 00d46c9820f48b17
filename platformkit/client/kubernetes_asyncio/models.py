"""Between kubernetes-asyncio's models and manifests.

Its own conversion drops the fields that a model does not know, and fails on a stored object that lacks a required one.
"""

import contextlib
import functools
import inspect
import re
from datetime import date, datetime
from typing import Any

from kubernetes_asyncio import client as generated

from platformkit.errors import InputError
from platformkit.model import Kind, Manifest

# On each part of an object, so that they follow a part that is moved or copied.
_UNKNOWN = "_unknown_fields"
_CONTAINER = re.compile(r"(list)\[(.*)\]|(dict)[(\[]str, (.*)[)\]]")
_PATH = re.compile(r"/apis?/(?P<version>.+?)(?P<namespaced>/namespaces/\{namespace\})?/(?P<plural>\w+)")
_PREFIX = re.compile(r"[A-Za-z]*?V\d+(?:(?:alpha|beta)\d+)?")
_LENIENT = generated.Configuration()
_LENIENT.client_side_validation = False


def kind_of(cls: type) -> Kind:
    for base in cls.__mro__:
        if found := _kinds().get(base.__name__):
            return found
    raise InputError(f"{cls.__name__} is no kind of its own; give the model of a whole object, such as V1Pod")


def from_manifest(cls: Any, stored: Any) -> Any:
    if not isinstance(stored, dict):
        raise ValueError("an object is expected")
    known = {key: name for name, key in cls.attribute_map.items()}
    fields = {known[key]: _read(cls.openapi_types[known[key]], value) for key, value in stored.items() if key in known}
    obj = cls(**fields, local_vars_configuration=_LENIENT)
    setattr(obj, _UNKNOWN, {key: value for key, value in stored.items() if key not in known})
    return obj


def to_manifest(obj: object) -> Manifest:
    manifest: Manifest = _write(obj)
    manifest.get("metadata", {}).pop("managedFields", None)  # an apply that carries them is refused
    with contextlib.suppress(InputError):  # a subresource's body, such as a TokenRequest, needs no kind
        kind = kind_of(type(obj))
        manifest = {"apiVersion": kind.api_version, "kind": kind.kind} | manifest
    return manifest


def _read(annotation: str, value: Any) -> Any:
    if value is None:
        return None
    if container := _CONTAINER.fullmatch(annotation):
        if container[1]:
            return [_read(container[2], item) for item in value]
        return {key: _read(container[4], item) for key, item in value.items()}
    if annotation == "datetime":
        return datetime.fromisoformat(value)
    cls = getattr(generated.models, annotation, None)
    return from_manifest(cls, value) if getattr(cls, "openapi_types", None) else value


def _write(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="microseconds")  # a Lease's times need them, and all others take them
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return [_write(item) for item in value]
    if isinstance(value, dict):
        return {key: _write(item) for key, item in value.items()}
    if not hasattr(value, "attribute_map"):
        return value
    fields = {key: field for name, key in value.attribute_map.items() if (field := getattr(value, name)) is not None}
    return _write(getattr(value, _UNKNOWN, {}) | fields)


@functools.cache
def _kinds() -> dict[str, Kind]:
    """By a model's name. A model does not say where it is served, so each generated `create_*` is asked."""
    found = {}

    class Recorder:
        client_side_validation = False

        def select_header_accept(self, *_: object) -> None: ...

        def select_header_content_type(self, *_: object) -> None: ...

        def call_api(self, path: str, *_: object, response_types_map: dict[int, str], **__: object) -> None:
            if where := _PATH.fullmatch(path):
                model = response_types_map[200]
                kind = _PREFIX.sub("", model, count=1)
                found[model] = Kind(where["version"], kind, where["plural"], bool(where["namespaced"]))

    for api in (cls(Recorder()) for name, cls in vars(generated).items() if name.endswith("Api")):
        for create in (getattr(api, name) for name in dir(api) if re.fullmatch("create_.*_with_http_info", name)):
            if (parameters := inspect.signature(create).parameters.keys() - {"kwargs"}) <= {"namespace", "body"}:
                create(**dict.fromkeys(parameters, ""))
    return found
