import enum
import uuid
from collections.abc import Callable
from typing import Annotated, Any, Literal

import pytest
from pydantic import Field, SecretStr, computed_field

from platformkit.crd import Column, DefinitionError, Immutable, ListType, Rule, Scale, definition, tenant_roles
from platformkit.model import Model, Quantity, Status
from tests.crd.kinds import kind, model, schema_of

FREE = "x-kubernetes-preserve-unknown-fields"


class Colour(enum.StrEnum):
    RED = "red"
    BLUE = "blue"


class Tree(Model):
    branches: list["Tree"] = []


class Computed(Model):
    @computed_field
    def total(self) -> int:
        return 1


class Opaque(Model, arbitrary_types_allowed=True):
    lock: range


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (
            (int, Field(1, gt=0, le=9)),
            {"type": "integer", "default": 1, "minimum": 0, "exclusiveMinimum": True, "maximum": 9},
        ),
        ((int, Field(gt=0, ge=5)), {"type": "integer", "minimum": 5}),
        ((str | None, None), {"type": "string"}),
        (Literal["a"], {"type": "string", "enum": ["a"]}),
        ((Literal["a", None], None), {"type": "string", "enum": ["a"]}),
        (Literal[1, "a"], {"x-kubernetes-int-or-string": True, "enum": [1, "a"]}),
        ((Colour, Colour.RED), {"type": "string", "enum": ["red", "blue"], "default": "red"}),
        (Colour | Literal["none"], {"type": "string", "enum": ["red", "blue", "none"]}),
        (int | str, {"x-kubernetes-int-or-string": True}),
        (int | float, {"type": "number"}),
        (Any, {FREE: True}),
        (dict[str, Any], {"type": "object", FREE: True}),
        (list[int | None], {"type": "array", "items": {"type": "integer", "nullable": True}}),
        (
            (list[int], Field(default_factory=lambda: [1])),
            {"type": "array", "items": {"type": "integer"}, "default": [1]},
        ),
        (
            (set[str], set("cab")),
            {"type": "array", "items": {"type": "string"}, "default": list("abc"), "x-kubernetes-list-type": "set"},
        ),
        ((str, Field(examples=["a"], deprecated=True, title="T")), {"type": "string"}),
        ((str, Field(json_schema_extra={"format": "cidr"})), {"type": "string", "format": "cidr"}),
        ((str, Field(pattern=r"^\(?=[*+]+\\1$")), {"type": "string", "pattern": r"^\(?=[*+]+\\1$"}),
    ],
)
def test_a_field_becomes_its_structural_schema(field, expected):
    assert schema_of(field) == expected


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (tuple[int, str], "spec.x: .*tuple"),
        (Tree, r"spec.x.branches\[\]: .*within itself"),
        (list[bool | str], r"spec.x\[\]: .*union of boolean and string"),
        (dict[str, str | list[str]], r"spec.x.\*: .*union of array and string"),
        (model(a=int) | model(a=str), "spec.x: .*'a' different types"),
        (Callable[[], int], "spec.x: .*no JSON form"),
        (Opaque, "spec.x.lock: .*no JSON form"),
        (Computed, "spec.x.total: .*computed"),
        (SecretStr, "spec.x: .*asterisks"),
        (int | None, "spec.x: .*default None"),
        ((int | None, 3), "spec.x: .*read back as the default"),
        ((uuid.UUID, Field(default_factory=uuid.uuid4)), "spec.x: .*differs each time"),
        ((str, Field(serialization_alias="y")), "spec.y: .*not read"),
        ((str, Field(json_schema_extra={"pattern": "^(?!kube-)"})), "spec.x: .*RE2"),
        ((str, Field(json_schema_extra={"contains": 1})), "spec.x: .*'contains'"),
        (Annotated[int, ListType("set")], "spec.x: .*for lists"),
        (Annotated[list[model(a=int)], ListType("map", "b")], "spec.x: .*'b'"),
        (Annotated[list[model(a=(int | None, None))], ListType("map", "a")], "spec.x: .*required or have a default"),
        (list[model(a=Annotated[int, Immutable()])], r"spec.x\[\].a: .*ListType"),
        (list[Annotated[int, Column("N")]], r"spec.x\[\]: .*inside a list"),
        (Annotated[int, Scale()], "both an int in spec and an int in status"),
    ],
)
def test_what_a_crd_cannot_say_is_refused_by_field(field, words):
    with pytest.raises(DefinitionError, match=words):
        schema_of(field)


def test_markers_on_one_use_of_a_type_do_not_reach_another():
    part = model(n=int)
    spec = model(a=Annotated[part, Rule("self.n > 0", "m")], b=part, c=Annotated[Quantity, Immutable()], d=Quantity)
    cls = kind(spec, status=Status)
    fields = definition(cls)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
    assert [name for name, field in fields.items() if "x-kubernetes-validations" in field] == ["a", "c"]
    assert definition(cls) == definition(cls)


@pytest.mark.parametrize("options", [{"group": "shop"}, {"version": "V1"}, {"short_names": "th"}, {"plural": "a.b"}])
def test_a_bad_name_fails_at_the_class_statement(options):
    with pytest.raises(DefinitionError, match="Thing"):
        kind(model(), **options)


def test_the_first_class_is_the_only_stored_version():
    versions = definition(kind(model(), version="v2"), kind(model()))["spec"]["versions"]
    assert [(version["name"], version["storage"]) for version in versions] == [("v2", True), ("v1", False)]


@pytest.mark.parametrize(("other", "words"), [({}, "both v1"), ({"version": "v2", "name": "Other"}, "kind='Thing'")])
def test_versions_must_be_distinct_and_of_one_kind(other, words):
    with pytest.raises(DefinitionError, match=words):
        definition(kind(model()), kind(model(), **other))


def test_a_cluster_scoped_kind_cannot_be_granted_to_tenants():
    with pytest.raises(DefinitionError, match="cluster-scoped"):
        tenant_roles(kind(model(), namespaced=False))
