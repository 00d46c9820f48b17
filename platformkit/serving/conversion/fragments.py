"""Converting an object that lacks required or defaulted fields.

To work out what a server-side apply removes, the API server converts copies of the object with the applier's fields
cut out. That happens when a user moves a manifest to another version. Typed functions cannot take such a fragment, so
it is filled in twice, with different values, and only what comes out the same both times is kept.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from platformkit.model import Manifest, Resource

_DIFFERS = object()


def convert_fragment(kind: type[Resource], fragment: Manifest, convert: Callable[[Manifest], Manifest]) -> Any:
    """What `convert` makes of the fields that are there; None if no field is missing."""
    schema = _schema(kind)
    first, second = (_fill(fragment, schema, schema.get("$defs", {}), turn) for turn in (0, 1))
    return None if first == fragment else _agreed(convert(first), convert(second))


def lacks_defaults(manifest: Manifest, obj: Resource) -> bool:
    """True only of a fragment: the API server fills defaults into a whole object before it has it converted."""
    return _lacks(
        manifest, {key: value for key, value in obj.to_manifest().items() if key not in ("metadata", "status")}
    )


def _lacks(given: Any, read: Any) -> bool:
    if isinstance(given, dict) and isinstance(read, dict):
        return any(key not in given or _lacks(given[key], value) for key, value in read.items())
    return isinstance(given, list) and isinstance(read, list) and any(map(_lacks, given, read))


@cache
def _schema(kind: type[Resource]) -> Manifest:
    return kind.model_json_schema()


def _fill(value: Any, schema: Manifest, definitions: Manifest, turn: int) -> Any:
    schema = _plain(schema, definitions)
    if value is None:
        value = _stand_in(schema, definitions, turn)
    if isinstance(value, list):
        return [item if item is None else _fill(item, schema.get("items", {}), definitions, turn) for item in value]
    if not isinstance(value, dict):
        return value
    filled = dict(value)
    others = schema.get("additionalProperties")
    for key in dict.fromkeys([*value, *schema.get("required", ())]):
        inner = schema.get("properties", {}).get(key, others)
        if isinstance(inner, dict) and (key not in value or value[key] is not None):
            filled[key] = _fill(value.get(key), inner, definitions, turn)
    return filled


def _plain(schema: Manifest, definitions: Manifest) -> Manifest:
    if "$ref" in schema:
        return {**definitions[schema["$ref"].rpartition("/")[2]], **schema}
    members = [member for member in schema.get("anyOf", ()) if member.get("type") != "null"]
    return _plain(members[0], definitions) | schema if len(members) == 1 else schema


def _stand_in(schema: Manifest, definitions: Manifest, turn: int) -> Any:
    if choices := schema.get("examples") or schema.get("enum") or ("const" in schema and [schema["const"]]):
        return choices[-turn]
    match schema.get("type"):
        case "object":
            return {}
        case "array":
            size = max(schema.get("minItems", 0), turn)
            return [_fill(None, schema.get("items", {}), definitions, turn) for _ in range(size)]
        case "boolean":
            return bool(turn)
        case "integer" | "number":
            high = schema.get("maximum", schema.get("exclusiveMaximum", float("inf")) - 1)
            low = schema.get("minimum", schema.get("exclusiveMinimum", min(0, high - 2)) + 1)
            return min(low + turn, high)
    if schema.get("format") in ("date", "date-time"):
        return f"200{turn}-01-01" + ("T00:00:00Z" if schema["format"] == "date-time" else "")
    return ("12" if schema.get("x-kubernetes-int-or-string") else "ab")[turn] * max(schema.get("minLength", 1), 1)


def _agreed(one: Any, other: Any) -> Any:
    if one == other:
        return one
    if isinstance(one, dict) and isinstance(other, dict):
        pairs = ((key, _agreed(value, other[key])) for key, value in one.items() if key in other)
        return {key: value for key, value in pairs if value is not _DIFFERS} or _DIFFERS
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [item for item in map(_agreed, one, other) if item is not _DIFFERS] or _DIFFERS
    return _DIFFERS
