"""pydantic's JSON schema of a class, with what it would leave out: factory defaults, key types, and failures."""

import json
import math
from typing import Any

from pydantic import BaseModel, PydanticUserError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema, to_jsonable_python

from platformkit.crd.field_types import complete
from platformkit.crd.resource import DefinitionError
from platformkit.crd.unions import Inexpressible
from platformkit.model import Manifest

PROBLEM = "x-platformkit-problem"
"""Why a node cannot be in a CRD. It is raised later, where the field's path is known."""


def json_schema(cls: type[BaseModel]) -> Manifest:
    try:
        return cls.model_json_schema(schema_generator=_Generator)
    except PydanticUserError as error:
        raise DefinitionError(f"{cls.__name__}: {error.message.splitlines()[0]}") from None


class _Generator(GenerateJsonSchema):
    def sort(self, value: Manifest, parent_key: str | None = None) -> Manifest:
        return value

    def generate_inner(self, schema: Any) -> Manifest:
        generated = super().generate_inner(schema)
        try:
            return complete(schema, generated, strict=bool(self._config.strict))
        except Inexpressible as error:
            return {PROBLEM: str(error)}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Manifest:
        return {PROBLEM: "its type has no JSON form; use a Model, a list, a dict or a scalar"}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Manifest:
        inner = self.generate_inner(schema["schema"])
        factory: Any = schema.get("default_factory")
        if schema.get("default_factory_takes_data"):
            return inner  # It depends on other fields, so the class fills it in on reading.
        default, again = (
            to_jsonable_python(factory() if factory else schema.get("default"), exclude_none=True, fallback=repr)
            for _ in range(2)
        )
        if json.dumps(default) != json.dumps(again):
            return {PROBLEM: "its default differs each time, and a CRD holds one; default to None and set it in code"}
        if not _can_be_stored(default):
            return {PROBLEM: "its default holds NaN, infinity or an int beyond 64 bits; default to None instead"}
        if inner.get("uniqueItems") and default:
            default.sort(key=str)  # A set's order differs between processes.
        return {**inner, "default": default}

    def model_field_schema(self, schema: core_schema.ModelField) -> Manifest:
        field = super().model_field_schema(schema)
        if schema.get("serialization_exclude") and schema["schema"]["type"] != "default":
            return {PROBLEM: "it is required, and exclude=True never sends it; give it a default"}
        left_out = schema.get("serialization_exclude_if")
        if left_out and field.get("default") in ([], {}) and left_out(field["default"]):
            return {key: value for key, value in field.items() if key != "default"}
        return field

    def model_fields_schema(self, schema: core_schema.ModelFieldsSchema) -> Manifest:
        fields = super().model_fields_schema(schema)
        for name, field in schema["fields"].items():
            if (written := field.get("serialization_alias", name)) not in fields["properties"]:
                fields["properties"][written] = {PROBLEM: "it is written under a name that is not read; use alias="}
        for computed in schema.get("computed_fields") or ():
            fields["properties"][computed.get("alias") or computed["property_name"]] = {
                PROBLEM: "a computed field would be sent but never stored; make it a plain property"
            }
        return fields

    def dict_schema(self, schema: core_schema.DictSchema) -> Manifest:
        mapping = super().dict_schema(schema)
        if "patternProperties" in mapping:
            ((pattern, values),) = mapping.pop("patternProperties").items()
            mapping["additionalProperties"] = values
            mapping["propertyNames"] = {**mapping.get("propertyNames", {}), "pattern": pattern}
        elif "keys_schema" in schema:
            keys = self.generate_inner(schema["keys_schema"])
            if keys == {"type": "integer"}:
                mapping["propertyNames"] = {"pattern": "^-?[0-9]+$"}
            elif PROBLEM in keys:
                return keys
            elif not _is_text(keys):
                return {PROBLEM: "a map's keys are text; use str, an Enum, or int with no bounds"}
        return mapping


def _is_text(keys: Manifest) -> bool:
    return keys.get("type", "string") == "string" and all(map(_is_text, keys.get("anyOf", ())))


def _can_be_stored(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_can_be_stored, value.values() if isinstance(value, dict) else value))
    if isinstance(value, float):
        return math.isfinite(value)
    return not isinstance(value, int) or -(2**63) <= value < 2**63
