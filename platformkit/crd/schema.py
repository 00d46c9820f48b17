"""From pydantic's JSON schema to the structural schema of a CRD."""

import json
import re
from collections.abc import Iterator

from pydantic import BaseModel

from platformkit.crd.markers import MARKS
from platformkit.crd.resource import DefinitionError
from platformkit.crd.source import PROBLEM, json_schema
from platformkit.crd.unions import FREE_FORM, Inexpressible, merge
from platformkit.model import Manifest

Path = tuple[str, ...]
ITEM = "[]"
VALUE = "{}"
"""The steps of a path into a list's items and a map's values."""
RULES = "x-kubernetes-validations"

_KEPT = frozenset(
    "type description enum minimum maximum multipleOf minLength maxLength pattern minItems maxItems "  # noqa: SIM905
    "minProperties maxProperties required nullable example externalDocs not allOf".split()
)
_NOTES = frozenset({"title", "examples", "deprecated", "readOnly", "$defs", "$comment", "discriminator"})
_FORMATS = frozenset({"date-time", "date", "uuid", "ipv4", "ipv6", "cidr", "email", "uri", "byte", "int32", "int64"})
_NOT_RE2 = re.compile(r"\(\?(?:[=!>(#]|<[=!]|P=|[a-z]*x)|\\[1-9Zu]|[*+?]\+")
MAX_MATCHED_KEYS = 1000
_ENVELOPE = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}


def structural(cls: type[BaseModel]) -> Manifest:
    """The schema of one version. Markers are still in it, under MARKS."""
    source = json_schema(cls)
    converter = _Converter(cls.__name__, source.get("$defs", {}))
    root = converter.resolve(source)
    root["properties"] = root["properties"] | _ENVELOPE
    schema = converter.convert(root, (), ())
    schema["properties"]["metadata"] = {"type": "object"}  # The server has its own schema for it.
    # The class's own default would pass for a status that a controller wrote.
    schema["properties"].get("status", {}).pop("default", None)
    if "status" in schema.get("required", ()):
        raise problem(cls.__name__, ("status",), "a new object has no status; give the field a default")
    return schema


def problem(owner: str, path: Path, why: str) -> DefinitionError:
    return DefinitionError(f"{dotted((owner, *path))}: {why}")


def dotted(path: Path) -> str:
    """`spec.ports[].name`, and `spec.limits.*` for a map's values."""
    return ".".join(path).replace(f".{ITEM}", ITEM).replace(VALUE, "*")


def children(schema: Manifest) -> dict[str, Manifest]:
    """The schemas one step below, by step."""
    below = {ITEM: schema.get("items"), VALUE: schema.get("additionalProperties"), **schema.get("properties", {})}
    return {step: child for step, child in below.items() if isinstance(child, dict)}


def walk(schema: Manifest, path: Path = ()) -> Iterator[tuple[Path, Manifest]]:
    yield path, schema
    for step, child in children(schema).items():
        yield from walk(child, (*path, step))


def add_rule(schema: Manifest, rule: str, message: str) -> None:
    schema[RULES] = [*schema.get(RULES, ()), {"rule": rule, "message": message}]


class _Converter:
    def __init__(self, owner: str, definitions: Manifest) -> None:
        self._owner = owner
        self._definitions = definitions

    def resolve(self, node: Manifest) -> Manifest:
        if "$ref" not in node:
            return dict(node)
        beside = {key: value for key, value in node.items() if key != "$ref"}
        return _overlay(self.resolve(self._definitions[node["$ref"].rpartition("/")[2]]), beside)

    def convert(self, node: Manifest, path: Path, within: tuple[str, ...]) -> Manifest:
        try:
            if reference := node.get("$ref"):
                if reference in within:
                    raise Inexpressible("a CRD cannot hold a model within itself; use dict[str, Any] at some depth")
                within += (reference,)
            return self._convert(self.resolve(node), path, within)
        except Inexpressible as error:
            raise problem(self._owner, path, str(error)) from None

    def _convert(self, node: Manifest, path: Path, within: tuple[str, ...]) -> Manifest:
        _refuse_unfit(node)
        out: Manifest = {}
        if members := node.pop("anyOf", None) or node.pop("oneOf", None):
            present = [self.convert(member, path, within) for member in members if member.get("type") != "null"]
            out = merge(present, node.get("discriminator", {}).get("propertyName"))
            if len(present) < len(members):
                out["nullable"] = True
        if "properties" in node:
            out["properties"] = {
                name: self._field(field, (*path, name), within, name in node.get("required", ()))
                for name, field in node.pop("properties").items()
            }
        values = node.pop("additionalProperties", False)
        if isinstance(values, dict) and values and "properties" not in out:
            out["additionalProperties"] = self.convert(values, (*path, VALUE), within)
        elif "propertyNames" in node:
            out["additionalProperties"] = {FREE_FORM: True, "nullable": True}
        elif values is not False or (node.get("type") == "object" and "properties" not in out):
            out[FREE_FORM] = True
        if "propertyNames" in node:
            _check_keys(out, self.resolve(node.pop("propertyNames")))
        if node.get("type") == "array":
            out["items"] = self.convert(node.pop("items", {}), (*path, ITEM), within)
            if out["items"].get("type") in ("object", "array"):
                node.pop("uniqueItems", None)  # Server-side apply fails on a set of these. The class drops repeats.
        out = _overlay(out, _keywords(node))
        out = {key: out[key] for key in ("description", "type") if key in out} | out
        if "type" not in out and not out.get("x-kubernetes-int-or-string"):
            out |= {FREE_FORM: True, "nullable": True}
        return out

    def _field(self, node: Manifest, path: Path, within: tuple[str, ...], required: bool) -> Manifest:
        field = self.convert(node, path, within)
        # None is sent as an absent field, so it can only mean what absence does.
        if field.pop("nullable", False) and ("type" in field or FREE_FORM not in field):
            if required:
                raise problem(self._owner, path, "None is stored as an absent field; give it the default None")
            if "default" in field:
                raise problem(self._owner, path, "None would be read back as the default; drop one of the two")
        return field


def _overlay(under: Manifest, over: Manifest) -> Manifest:
    return under | over | {key: [*under[key], *over[key]] for key in (MARKS, RULES) if key in under and key in over}


def _refuse_unfit(node: Manifest) -> None:
    if PROBLEM in node:
        raise Inexpressible(node[PROBLEM])
    if "prefixItems" in node:
        raise Inexpressible("a CRD cannot hold a tuple of fixed length; use a Model or a list")
    if node.get("writeOnly"):
        raise Inexpressible("a secret would be stored as asterisks; keep it in a Secret, and name that here")
    if node.get("type") == "null":
        raise Inexpressible("it can only be None; give it a type")
    _check_pattern(node.get("pattern", ""))


def _check_pattern(pattern: str) -> None:
    if re.search(r"\[[^\]]*&&", re.sub(r"\\.", "_", pattern)):
        raise Inexpressible("the API server's patterns (RE2) have no && between classes; list the characters")
    # Blank out what only looks special: escaped signs, and classes in brackets.
    if _NOT_RE2.search(re.sub(r"\\[^0-9A-Za-z]|\[(?:\\.|[^\]\\])+\]", "_", pattern)):
        raise Inexpressible("the API server's patterns (RE2) have no lookaround, backreference or \\Z; use a Rule")


def _keywords(node: Manifest) -> Manifest:
    out: Manifest = {}
    for key, value in node.items():
        if key in _KEPT or key == MARKS or key.startswith("x-kubernetes-"):
            out[key] = value
        elif key == "const":
            out["enum"] = [value]
        elif key == "default":
            out |= {} if value is None else {key: value}
        elif key == "format":
            out |= {key: value} if value in _FORMATS else {}
        elif key not in _NOTES and key not in ("uniqueItems", "exclusiveMinimum", "exclusiveMaximum"):
            raise Inexpressible(f"a CRD's schema has no {key!r}; drop it, or say it with a Rule")
    if node.get("uniqueItems"):
        out[MARKS] = [{"marker": "ListType", "type": "set", "keys": ()}, *out.get(MARKS, ())]
    for bound, flag, tighter in (("minimum", "exclusiveMinimum", max), ("maximum", "exclusiveMaximum", min)):
        if flag in node and (bound not in out or tighter(node[flag], out[bound]) == node[flag]):
            out |= {bound: node[flag], flag: True}
    if "enum" in out and "type" not in out:
        values = [value for value in out["enum"] if value is not None]
        types = {_JSON_TYPES.get(type(value), "object") for value in values}
        out |= merge([{"type": name} for name in sorted(types)])
        out |= {"enum": values, "nullable": len(values) < len(out["enum"])}
    return out


_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def _check_keys(schema: Manifest, keys: Manifest) -> None:
    """A CRD has no schema for a map's keys, but CEL can say the same."""
    _check_pattern(keys.get("pattern", ""))
    if "pattern" in keys:
        # The server prices a rule for the largest map that a request could hold, and refuses one that costs too much.
        schema["maxProperties"] = MAX_MATCHED_KEYS
    if "const" in keys:
        keys["enum"] = [keys["const"]]
    for keyword, test, words in (
        ("enum", "k in {}", "be one of {}"),
        ("pattern", "k.matches({})", "match {}"),
        ("minLength", "size(k) >= {}", "have at least {} characters"),
        ("maxLength", "size(k) <= {}", "have at most {} characters"),
    ):
        if keyword in keys:
            value = [str(key) for key in keys[keyword]] if keyword == "enum" else keys[keyword]
            literal = json.dumps(value, ensure_ascii=False)
            add_rule(schema, f"self.all(k, {test.format(literal)})", f"each key must {words.format(literal)}")
