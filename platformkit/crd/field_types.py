"""What pydantic's JSON schema leaves out of a type, so that the server would store what the class cannot read.

Each such type gets a pattern, or is refused with what to write instead.
"""

import enum
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ByteSize, PaymentCardNumber, Secret
from pydantic.types import EncodedStr, PathType

from platformkit.crd import patterns
from platformkit.crd.unions import Inexpressible
from platformkit.model import Manifest

Core = Mapping[str, Any]
"""One node of pydantic's core schema."""

_CANNOT_CHECK = "the API server cannot check"
_REFUSED_TYPES = {
    "decimal": "a CRD cannot hold a Decimal; use Quantity, float, or str with a pattern",
    "fraction": "a CRD cannot hold a Fraction; use Quantity, or two ints",
    "complex": "a CRD cannot hold a complex number; use two floats",
    "generator": "an Iterable can be read only once; use a list",
    "is-subclass": "a class has no JSON form; use a Literal of names",
    "json": f"{_CANNOT_CHECK} JSON inside a string; use the type itself, or Any",
}
_REFUSED_FORMATS = {
    "regex": f"{_CANNOT_CHECK} a regular expression; use str, and compile it in the controller",
    "zoneinfo": f"{_CANNOT_CHECK} a time zone's name; use str, and look it up in the controller",
    "ipv6network": f"{_CANNOT_CHECK} that an IPv6 network has no host bits; use IPv6Interface and its .network",
    "ipvanynetwork": f"{_CANNOT_CHECK} that an IPv6 network has no host bits; use IPvAnyInterface and its .network",
}
_TEMPORAL = ("date", "time", "datetime", "timedelta")
_NOT_JSON = (*_TEMPORAL, "uuid", "bytes", "enum", "set", "frozenset", "tuple", "deque", "lax-or-strict")
"""Types that strict validation does not make from JSON's own."""
_SERVER_FORMATS_THAT_DIFFER = ("uri", "ipv6")
"""The server refuses values of these that the class writes, so the pattern replaces the format."""


def complete(core: Core, schema: Manifest, *, strict: bool) -> Manifest:
    """`schema` with the checks that its type needs. Raises Inexpressible if there are none that would do."""
    _refuse(core, schema, strict=core.get("strict", strict))
    if _owner(core) is ByteSize:
        return {"x-kubernetes-int-or-string": True, "pattern": patterns.BYTE_SIZE, "minimum": 0}
    if core["type"] == "str" and "pattern" in core:
        return schema | {"pattern": _pattern(core["pattern"])}
    if core["type"] == "str" and core.get("strip_whitespace") and core.get("min_length"):
        return schema | {"pattern": patterns.stripped_length(core["min_length"])}
    if core["type"] == "datetime" and core.get("tz_constraint") == "naive":
        return {"type": "string", "pattern": patterns.NAIVE_DATETIME}
    pattern = patterns.BY_FORMAT.get(schema.get("format", ""))
    url = core["schema"] if core["type"] == "function-wrap" else core
    if url["type"] in ("url", "multi-host-url"):
        schemes = url.get("allowed_schemes") or ()
        required = bool(url.get("host_required"))
        pattern = patterns.url(schemes, host_required=required, several_hosts=url["type"] != "url")
    if pattern is None or "pattern" in schema or core["type"] == "str":
        return schema
    differs = schema.get("format") in _SERVER_FORMATS_THAT_DIFFER
    return {key: value for key, value in schema.items() if not (differs and key == "format")} | {"pattern": pattern}


def _refuse(core: Core, schema: Manifest, *, strict: bool) -> None:
    kind = core["type"]
    owner = _owner(core)
    name = getattr(_validator(core), "__qualname__", "")
    if reason := _REFUSED_TYPES.get(kind) or (kind != "str" and _REFUSED_FORMATS.get(schema.get("format", ""))):
        raise Inexpressible(reason)
    if strict and kind in _NOT_JSON:
        raise Inexpressible("strict validation cannot read this type from what the server sends; set strict=False")
    if kind in _TEMPORAL and core.keys() & {"ge", "gt", "le", "lt", "now_op"}:
        raise Inexpressible(f"{_CANNOT_CHECK} a bound on a {kind}; use a Rule, an int of seconds, or a validator")
    if kind == "bytes" and (core.get("max_length") is not None):
        raise Inexpressible("the API server counts characters, not bytes; use str, or drop max_length")
    if kind == "enum" and issubclass(core["cls"], enum.Flag):
        raise Inexpressible("a CRD cannot list every combination of a Flag; use a set of an Enum")
    if kind in ("set", "frozenset") and not _is_hashable(core.get("items_schema", {})):
        raise Inexpressible("its items cannot be in a Python set; use a list, or a Model with frozen=True")
    if name.startswith(f"{PathType.__name__}.validate_"):
        raise Inexpressible(f"{_CANNOT_CHECK} that a file exists; use Path")
    if isinstance(owner, EncodedStr):
        raise Inexpressible(f"{_CANNOT_CHECK} that encoded bytes are text; use str or Base64Bytes")
    if owner is PaymentCardNumber:
        raise Inexpressible(f"{_CANNOT_CHECK} a card number; keep it in a Secret, and name that here")
    if name == "import_string":
        raise Inexpressible("whoever writes the object would choose what Python imports; use a Literal of names")
    if name.startswith(f"{Secret.__name__}.__get_pydantic_core_schema__"):
        raise Inexpressible("a secret would be stored as asterisks; keep it in a Secret, and name that here")


def _validator(core: Core) -> object:
    function = core.get("function")
    return function.get("function") if isinstance(function, dict) else None


def _owner(core: Core) -> object:
    """The class or annotation whose method validates this node."""
    return getattr(_validator(core), "__self__", None)


def _is_hashable(core: Core) -> bool:
    return core.get("type") not in ("list", "dict", "set") and core.get("cls", object).__hash__ is not None


def _pattern(pattern: str | re.Pattern[str]) -> str:
    if isinstance(pattern, str):
        return patterns.with_unicode_classes(pattern)
    if pattern.flags & re.VERBOSE:
        raise Inexpressible("the API server's patterns (RE2) cannot be verbose; write it on one line")
    flags = "".join(letter for letter, flag in (("i", re.I), ("m", re.M), ("s", re.S)) if pattern.flags & flag)
    text = pattern.pattern if pattern.flags & re.ASCII else patterns.with_unicode_classes(pattern.pattern)
    return f"(?{flags}){text}" if flags else text
