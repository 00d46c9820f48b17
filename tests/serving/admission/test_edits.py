import jsonpatch
from hypothesis import given
from hypothesis import strategies as st

from platformkit.serving.admission.webhooks import json_patch

KEYS = st.sampled_from(["a", "b", "name", "x/y", "~1", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=4)


@given(OBJECTS, OBJECTS)
def test_the_patch_gives_the_edited_object(before, after):
    assert jsonpatch.apply_patch(before, json_patch(before, before, after)) == after


@given(OBJECTS, OBJECTS, OBJECTS)
def test_the_patch_applies_to_whatever_was_sent_and_keeps_unknown_fields(sent, before, after):
    sent |= {"unknown": 1}
    assert jsonpatch.apply_patch(sent, json_patch(sent, before, after))["unknown"] == 1
    assert json_patch(sent, before, before) == []


def test_true_is_not_one():
    assert json_patch({"a": [1]}, {"a": [1]}, {"a": [True]}) == [{"op": "add", "path": "/a", "value": [True]}]
