"""pydantic's JSON schema of a class, with what it would leave out: factory defaults, key types, and failures."""

from typing import Any

from pydantic import BaseModel, PydanticUserError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema, to_jsonable_python

from platformkit.crd.resource import DefinitionError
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
        if default != again:
            return {PROBLEM: "its default differs each time, and a CRD holds one; default to None and set it in code"}
        if inner.get("uniqueItems") and default:
            default.sort(key=str)  # A set's order differs between processes.
        return {**inner, "default": default}

    def model_field_schema(self, schema: core_schema.ModelField) -> Manifest:
        field = super().model_field_schema(schema)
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
        elif "keys_schema" in schema and schema["keys_schema"]["type"] == "int":
            mapping["propertyNames"] = {"pattern": "^-?[0-9]+$"}
        return mapping
