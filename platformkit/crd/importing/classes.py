"""Which classes a schema needs, and each field's type.

An object must come out as it went in. So no default is filled in, and a time or a quantity stays as it was written.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from platformkit.crd.importing.definitions import Schema
from platformkit.crd.importing.names import Path, quoted, singular
from platformkit.model import Kind

_SCALARS = {"string": "str", "integer": "int", "number": "int | float", "boolean": "bool"}
_ENVELOPE = {"apiVersion": Schema.model_construct(type="string"), "kind": Schema.model_construct(type="string")}
_ENVELOPE["metadata"] = Schema.model_construct(type="object")


@dataclass(frozen=True, slots=True)
class Type:
    """Lists and maps around one class or plain type: `Type("str", "list[{}]")`."""

    inner: "Class | str"
    around: str = "{}"

    def within(self, around: str) -> "Type":
        return Type(self.inner, around.format(self.around))


ANY = Type("Any")


@dataclass(slots=True)
class Attribute:
    key: str
    """As JSON spells it."""
    type: Type
    required: bool
    nullable: bool = False
    description: str = ""
    default: str = "None"
    options: tuple[str, ...] = ()
    """More arguments of its `Field`."""


@dataclass(eq=False, slots=True)
class Class:
    path: Path
    attributes: list[Attribute] = field(default_factory=list)
    description: str = ""
    free_form: bool = False
    kind: Kind | None = None
    name: str = ""
    module: str = ""


class Classes:
    """Collects classes, each after those that it uses. Fields with the same name and schema share one."""

    def __init__(self) -> None:
        self.all: list[Class] = []
        self._by_shape: dict[Hashable, Class] = {}

    def add_kind(self, kind: Kind, schema: Schema, path: Path) -> Class:
        own = {key: child for key, child in schema.properties.items() if key not in _ENVELOPE}
        made = self.new_class(schema.model_copy(update={"properties": own, "embedded_resource": False}), path)
        made.kind = kind
        self.all.append(made)
        return made

    def new_class(self, schema: Schema, path: Path) -> Class:
        properties = schema.properties
        if schema.embedded_resource:  # The server keeps all of its metadata, whatever the schema names of it.
            properties = _ENVELOPE | properties | {"metadata": _ENVELOPE["metadata"]}
        attributes = [
            Attribute(
                key,
                self.type_of(child, (*path, key)),
                required=key in schema.required and child.default is None,
                nullable=child.nullable,
                description=child.description,
            )
            for key, child in sorted(properties.items())  # As the server has them, so a file gives the same names.
        ]
        return Class(path, attributes, schema.description, schema.free_form or bool(schema.additional_properties))

    def type_of(self, schema: Schema, path: Path) -> Type:
        if schema.int_or_string:
            return Type("int | str")
        if schema.type == "string" and (values := [value for value in schema.enum if isinstance(value, str)]):
            return Type(f"Annotated[Literal[{', '.join(map(quoted, dict.fromkeys(values)))}], OpenEnum()]")
        if schema.type == "array":
            items = schema.items or Schema()
            if schema.free_form:  # On a list, it speaks for the items.
                items = items.model_copy(update={"free_form": True})
            return self._member(items, path).within("list[{}]")
        if schema.type != "object":
            return Type(_SCALARS.get(schema.type, "Any"))
        if schema.properties:
            return Type(self._shared(self.new_class(schema, path)))
        values_schema = schema.additional_properties
        return (self._member(values_schema, path) if isinstance(values_schema, Schema) else ANY).within("dict[str, {}]")

    def _member(self, schema: Schema, path: Path) -> Type:
        found = self.type_of(schema, (*path[:-1], singular(path[-1])))
        return found.within("{} | None") if schema.nullable and found != ANY else found

    def _shared(self, new: Class) -> Class:
        fields = frozenset((each.key, each.type, each.required, each.nullable) for each in new.attributes)
        # A kind's own spec and status are named after it, so they are never shared.
        shared = self._by_shape.setdefault(
            (new.path[-1] if len(new.path) > 2 else new.path, new.free_form, fields), new
        )
        if shared is new:
            self.all.append(new)
        elif len(new.path) < len(shared.path):
            shared.path = new.path
        return shared
