from typing import Annotated, Any, Literal

import pytest
from pydantic import Field

from platformkit.crd import Immutable, ListType, Rule, definition
from platformkit.crd.comparison import compare
from platformkit.model import Status
from tests.crd.kinds import kind, model

A, B, C = (model(tag=Literal[tag], **{tag: int}) for tag in "abc")


def differences(old, new, stored=("v1",)):
    live = definition(*old, conversion={"strategy": "None"}) | {"status": {"storedVersions": list(stored)}}
    return compare(live, definition(*new))


def between(old, new):
    return differences([kind(model(**old))], [kind(model(**new))])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({"x": int}, {}, "v1 spec.x: removed"),
        ({"x": list[model(a=int, b=int)]}, {"x": list[model(a=int)]}, "v1 spec.x[].b: removed"),
        ({"x": int}, {"x": str}, "spec.x: type changed from integer to string"),
        ({"x": float}, {"x": int}, "type changed"),
        ({"x": Any}, {"x": int}, "type changed"),
        ({"x": dict[str, int]}, {"x": dict[str, str]}, "spec.x.*: type changed"),
        ({"x": (int, Field(le=9))}, {"x": (int, Field(le=5))}, "maximum tightened from 9 to 5"),
        ({"x": (int, Field(ge=0))}, {"x": (int, Field(gt=0))}, "minimum tightened from 0 to 0 (exclusive)"),
        ({"x": str}, {"x": (str, Field(max_length=5))}, "maxLength tightened from none to 5"),
        ({"x": str}, {"x": (str, Field(pattern="^a"))}, "pattern changed"),
        ({"x": Literal["a", "b"]}, {"x": Literal["a"]}, 'no longer takes ["b"]'),
        ({"x": str}, {"x": Literal["a"]}, "now limited to"),
        ({}, {"x": int}, "spec.x: newly required"),
        ({"x": (int, 1)}, {"x": int}, "spec.x: newly required"),
        ({"x": dict[str, Any]}, {"x": model()}, "no longer keeps fields"),
        ({"x": list[int | None]}, {"x": list[int]}, "no longer keeps null"),
        ({"x": list[int]}, {"x": Annotated[list[int], ListType("set")]}, "list type changed"),
        ({"x": int}, {"x": Annotated[int, Rule("self > 1", "m")]}, "new rule self > 1"),
        ({"x": A | B | C}, {"x": A | B}, "spec.x.c: removed"),
    ],
)
def test_a_breaking_change_is_named(old, new, words):
    assert any(words in str(found) for found in between(old, new) if found.breaking), between(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"x": (int, 1)}),
        ({}, {"x": (model(a=int) | None, None)}),
        ({}, {"x": (Annotated[int | None, Immutable()], None)}),
        ({"x": int}, {"x": (int, 1)}),
        ({"x": int}, {"x": int | str}),
        ({"x": model(a=int)}, {"x": Any}),
        ({"x": (int, Field(gt=0, le=5))}, {"x": (int, Field(ge=0))}),
        ({"x": Literal["a"]}, {"x": Literal["a", "b"]}),
        ({"x": Annotated[int, Immutable()]}, {"x": int}),
        ({"x": int}, {"x": (int, Field(description="New words."))}),
        ({"x": A | B}, {"x": A | B | C}),
    ],
)
def test_a_safe_change_is_shown_and_not_breaking(old, new):
    assert {found.breaking for found in between(old, new)} == {False}


def test_a_version_can_be_dropped_once_it_is_deprecated_and_holds_nothing():
    spec = model(x=int)
    v1, deprecated, v2 = kind(spec), kind(spec, deprecated=True), kind(spec, version="v2")
    for old, stored, breaking in ((deprecated, ["v1", "v2"], True), (v1, ["v2"], True), (deprecated, ["v2"], False)):
        assert [(found.version, found.breaking) for found in differences([v2, old], [v2], stored)] == [("v1", breaking)]


def test_a_changed_scope_or_a_lost_subresource_breaks():
    old, new = kind(model(), status=Status), kind(model(), namespaced=False)
    breaking = {str(found) for found in differences([old], [new]) if found.breaking}
    assert {"scope changed from Namespaced to Cluster", "v1: status subresource removed"} <= breaking
