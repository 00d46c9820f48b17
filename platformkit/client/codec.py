"""Between typed objects, manifests, selectors and the bytes that are sent."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, TypeVar

import orjson
from pydantic import ValidationError

from platformkit.client.defaults import mark_defaults
from platformkit.client.errors import Unreadable
from platformkit.errors import InputError
from platformkit.model import Kind, Manifest, Resource, unknown_fields
from platformkit.model.resource import describe


class Typed(Protocol):
    """An object of a Resource class, or of a model of kubernetes-asyncio, which loads only once we are handed one."""

    @property
    def api_version(self) -> str: ...
    @property
    def kind(self) -> str: ...


R = TypeVar("R", bound=Typed)
T = TypeVar("T", bound=Typed | Manifest)
AnyKind = type[Typed] | Kind | str
Selector = str | Mapping[str, str] | None

_DEEPEST = 300  # orjson reads 1,024 levels, and writes 255
_STRING_OR_BRACKET = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|(?P<open>[\[{])|(?P<close>[\]}])')


def is_typed(cls: object) -> bool:
    """Whether this is a class of objects, ours or kubernetes-asyncio's."""
    return isinstance(cls, type) and (hasattr(cls, "resource_kind") or hasattr(cls, "openapi_types"))


def kind_of(kind: type[Typed] | Kind) -> Kind:
    if isinstance(kind, Kind):
        return kind
    if not is_typed(kind):
        raise InputError(f"{kind!r:.80} names no kind; give a Resource class with a version, or a Kind")
    if issubclass(kind, Resource):
        return kind.resource_kind
    from platformkit.client.kubernetes_asyncio import models

    return models.kind_of(kind)


def encode(obj: Typed | Manifest) -> Manifest:
    """The whole object to write, with every field that it was read with."""
    if isinstance(obj, dict):
        return obj
    if not isinstance(obj, Resource):
        from platformkit.client.kubernetes_asyncio import models

        return models.to_manifest(obj)
    manifest = obj.to_manifest()
    unknown_fields.restore(obj, manifest, everywhere=True)
    marked: Manifest = mark_defaults(obj, manifest)
    return marked


def decode(kind: AnyKind, manifest: Manifest) -> Any:
    if not isinstance(kind, type):
        return manifest
    try:
        if issubclass(kind, Resource):
            return kind.from_manifest(manifest)
        from platformkit.client.kubernetes_asyncio import models

        return models.from_manifest(kind, manifest)
    except ValueError as error:
        name = manifest.get("metadata", {}).get("name")
        why = describe(error) if isinstance(error, ValidationError) else "a field does not fit its model"
        raise Unreadable(f'the stored {kind_of(kind).kind} "{name}" is not valid: {why}', manifest=manifest) from None


def parse(reply: bytes, url: str) -> Any:
    try:
        return load_json(reply)
    except orjson.JSONDecodeError:
        raise Unreadable(f"{url} did not answer in JSON; is it a Kubernetes API server?") from None


def load_json(data: bytes) -> Any:
    """The API server stores deeper nesting than orjson reads, and one such object must not end a list or a watch.

    What is too deep is read as null. The rest is still too deep to be written, so no write can lose that part.
    """
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return orjson.loads(b"".join(_shallow_parts(data)))


def _shallow_parts(data: bytes) -> Iterator[bytes]:
    depth = 0
    start = 0
    for token in _STRING_OR_BRACKET.finditer(data):
        if token.lastgroup == "open":
            depth += 1
            if depth == _DEEPEST:
                yield data[start : token.start()] + b"null"
        elif token.lastgroup == "close":
            if depth == _DEEPEST:
                start = token.end()
            depth -= 1
    yield data[start:]


def selectors(labels: Selector, fields: Selector) -> dict[str, str]:
    query = {}
    for parameter, selector in (("labelSelector", labels), ("fieldSelector", fields)):
        if isinstance(selector, Mapping):
            if any(mark in text for pair in selector.items() for text in pair for mark in ",=!()\\"):
                raise InputError(f"{dict(selector)} cannot be a selector: a key or value holds one of , = ! ( ) \\")
            selector = ",".join(f"{key}={value}" for key, value in selector.items())
        if selector:
            query[parameter] = selector
    return query


def like(obj: T, manifest: Manifest) -> T:
    result: T = manifest if isinstance(obj, dict) else decode(type(obj), manifest)  # type: ignore[assignment]
    return result


# JSON allows these raw, but YAML, which the server reads an apply body as, refuses or folds them.
_YAML_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)}


def serialize(body: object, *, as_yaml: bool) -> bytes:
    try:
        data = orjson.dumps(body)
    except orjson.JSONEncodeError as error:
        raise InputError(f"the object cannot be sent as JSON: {error}") from None
    if as_yaml and (not data.isascii() or b"\x7f" in data):
        return data.decode().translate(_YAML_ESCAPES).encode()
    return data
