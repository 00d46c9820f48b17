from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from platformkit import InputError
from platformkit.client import BadRequest
from platformkit.model import format_quantity, parse_quantity

NUMBERS = ["0", "1", "007", "+3", "0.5", ".25", "2.", "1.125", "1023"]
SUFFIXES = ["", "m", "u", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi", "e3", "E2", "e-3", "e+1"]
VALID = [number + suffix for number in NUMBERS for suffix in SUFFIXES] + ["5n", "1E", "2Ei", "9Ei"]
INVALID = ["", "2GB", "1K", "1gi", "1 Gi", "1mi", "1,5", "1_000", "0x10", "1e", "1e1.5", "1e3m", "--1", "1.2.3", "٣"]


async def stored(client, quantities):
    """As the server spells them again. A LimitRange's maximum for a volume takes any name and any precision."""
    limits = {"storage": "1", **{f"hugepages-{n}": quantity for n, quantity in enumerate(quantities)}}
    manifest = {
        "apiVersion": "v1",
        "kind": "LimitRange",
        "metadata": {"name": "it"},
        "spec": {"limits": [{"type": "PersistentVolumeClaim", "max": limits}]},
    }
    reply = (await client.create(manifest, dry_run=True))["spec"]["limits"][0]["max"]
    return [reply[f"hugepages-{n}"] for n in range(len(quantities))]


async def test_a_quantity_has_the_value_that_the_server_gives_it(client):
    for ours, theirs in zip(VALID, await stored(client, VALID), strict=True):
        # The server rounds resources up to a thousandth, as format_quantity does.
        assert parse_quantity(format_quantity(parse_quantity(ours))) == parse_quantity(theirs), ours


async def test_the_server_reads_our_spelling_as_we_mean_it(client):
    values = {Fraction(1, 2): "500m", 1536 * 2**20: "1536Mi", 2 * 10**9: "2G", 2**40: "1Ti", 1001: "1001", 0: "0"}
    assert [format_quantity(value, binary=True) for value in values] == list(values.values())
    assert await stored(client, list(values.values())) == list(values.values())


@pytest.mark.parametrize("text", INVALID)
async def test_what_the_server_refuses_we_refuse(client, text):
    with pytest.raises(BadRequest):
        await stored(client, [text])
    with pytest.raises(InputError, match="not a Kubernetes quantity"):
        parse_quantity(text)


@pytest.mark.parametrize(
    "value", [True, None, [], float("nan"), float("inf"), 1e50, "1e999999999", "9" * 10**5, 10**5000], ids=range(9)
)
def test_what_is_no_amount_is_refused(value):
    with pytest.raises(InputError):
        parse_quantity(value)


@pytest.mark.parametrize("text", [str(2**70), "1e26", "9" * 23 + "e99", "-5e40"])
def test_even_a_huge_value_is_spelt_so_that_it_reads_back(text):
    assert parse_quantity(format_quantity(parse_quantity(text), binary=True)) == parse_quantity(text)


@given(thousandths=st.integers(-(10**21), 10**21), binary=st.booleans())
def test_spelling_a_value_loses_nothing(thousandths, binary):
    value = Fraction(thousandths, 1000)
    assert parse_quantity(format_quantity(value, binary=binary)) == value
