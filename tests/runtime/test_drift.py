import json

import pytest

from platformkit.runtime.drift import intact


def holds(want, have, held):
    fields = {"f:metadata": {}, "f:items": held}
    live = {"metadata": {"managedFields": [{"manager": "us", "operation": "Apply", "fieldsV1": fields}]}, "items": have}
    return intact({"metadata": {}, "items": want}, live, "us")


def keyed(*keys):
    return {f"k:{json.dumps(key)}": {f"f:{field}": {} for field in (*key, "value")} for key in keys}


TCP, UDP = {"port": 53, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}


@pytest.mark.parametrize(
    ("want", "have", "held", "expected"),
    [
        ([{"port": 53}], [UDP, TCP], keyed(TCP), True),
        ([UDP], [UDP, TCP], keyed(TCP), False),
        ([TCP], [UDP], keyed(TCP), False),
        ([TCP | {"value": "a"}], [TCP | {"value": "b"}], keyed(TCP), False),
        (["a"], ["theirs", "a"], {'v:"a"': {}}, True),
        (["a"], ["theirs"], {'v:"a"': {}}, False),
    ],
)
def test_list_items_are_matched_by_their_keys(want, have, held, expected):
    assert holds(want, have, held) is expected


def test_each_item_of_a_long_list_is_read_a_few_times():
    class Counted(dict):
        reads = 0

        def get(self, *arguments):
            Counted.reads += 1
            return super().get(*arguments)

    items = [{"name": f"K{n}"} for n in range(2000)]
    assert holds(items, [Counted(item) for item in items], keyed(*items))
    assert Counted.reads <= 5 * len(items)
