"""The class reads whatever the server stores, and the server takes what it writes; or else the type is refused."""

import asyncio
import datetime as dt
import decimal
import enum
import ipaddress
import json
import random
import re
import uuid
import zoneinfo
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import pydantic as p
import pytest

from platformkit.client import ApiError
from platformkit.crd import DefinitionError, ListType, definition, register
from platformkit.crd.comparison import compare
from platformkit.model import Model, Quantity
from tests.crd.kinds import kind, manifest, model, schema_of

UUID = "6f1b3c2e-9a4d-4e8f-b1c7-0d2e3f4a5b6c"


class Level(enum.IntEnum):
    LOW = 1


class Frozen(Model, frozen=True):
    n: int


def text(**constraints):
    return Annotated[str, p.StringConstraints(**constraints)]


# A type, values that must be admitted, and values that the server and the class are tempted to disagree on.
TYPES = {
    "duration": (dt.timedelta, ["PT5M", "-P400DT0.5S", "PT0S", "01:30:00", "3d"], ["5m", "", "P", "P9999999Y"]),
    "time": (dt.time, ["09:30", "23:59:59.5+05:30"], ["24:00", "noon"]),
    "date": (dt.date, ["2024-02-29", "0001-01-01"], ["0000-01-01", "2023-02-29"]),
    "moment": (
        dt.datetime,
        ["2024-02-29T10:00:00.123456789+05:30"],
        ["2024-01-01T00:00:00+99:99", "2024-01-01T00:00:00x1Z", "2024-01-01T00:00:00Zt", "0000-01-01T00:00:00Z"],
    ),
    "naive": (p.NaiveDatetime, ["2000-02-29T10:00:00"], ["2024-01-01T00:00:00Z", "1900-02-29T10:00:00"]),
    "uuid": (uuid.UUID, [UUID, UUID.replace("-", "")], [UUID.replace("-", "", 1)]),
    "random": (p.UUID4, [UUID], [UUID.replace("-4", "-1"), UUID.replace("-b", "-1")]),
    "raw": (bytes, ["é"], []),
    "encoded": (p.Base64Bytes, ["/+8=", ""], ["a", "!"]),
    "http": (
        p.HttpUrl,
        ["https://a.example/%zz?q#f", "http://u:p@[::1]:65535", "http://10.0.0.1"],
        ["/path", "ftp://a", "http://a:65536", "http://a.1", "http://999.1.1.1", "http://"],
    ),
    "url": (p.AnyUrl, ["s3://bucket/key", "mailto:a@b.example", "file:///etc", "unix:///run/a"], ["http:[", "a"]),
    "dsn": (p.PostgresDsn, ["postgresql+asyncpg://u:p@a:1,b:2/db"], ["postgres://", "mysql://a"]),
    "four": (ipaddress.IPv4Address, ["10.0.0.1"], ["010.0.0.1", "::ffff:1.2.3.4"]),
    "six": (ipaddress.IPv6Address, ["::", "fe80::1%eth0", "::ffff:1.2.3.4", "1:2:3:4:5:6:7:8"], ["1::2::3"]),
    "address": (p.IPvAnyAddress, ["10.0.0.1", "2001:db8::1"], ["host"]),
    "interface": (p.IPvAnyInterface, ["10.0.0.1/8", "2001:db8::1/64"], ["10.0.0.1/33"]),
    "network": (ipaddress.IPv4Network, ["0.0.0.0/0", "172.16.0.0/12", "10.0.0.2/31"], ["10.0.0.1/8"]),
    "path": (Path, ["/a/b", ""], ["\0"]),
    "size": (p.ByteSize, ["1.5GiB", 7], ["1 parsec", -1]),
    "quantity": (Quantity, ["1e3", 2**63 - 1], [1.5, 1e30]),
    "whole": (int, [2**63 - 1, -(2**63)], [1e15, 1e19, 1e300, 2**63, 1.5]),
    "real": (float, [1e300, 5e-324, 3], []),
    "digits": (text(pattern=r"^\d+\w$"), ["12a", "٣é"], []),
    "solid": (text(pattern=r"^\S[^\d]\W$"), ["ab-"], ["\xa0b-", "a٣-", "abé"]),
    "folded": (text(pattern=re.compile("^ab$", re.I)), ["AB"], ["ab\n"]),
    "trimmed": (text(strip_whitespace=True, min_length=2), [" ab "], ["  ", " a\xa0"]),
    "level": (Level, [1], [2]),
    "members": (frozenset[Frozen], [[{"n": 1}, {"n": 2}]], []),
    "rows": (set[tuple[int, ...]], [[[1], [1, 2]]], []),
    "queue": (deque[int], [[1, 1]], []),
    "ids": (dict[uuid.UUID, int], [{UUID: 1}], [{"a": 1}]),
    "days": (dict[dt.date, int], [{"2024-01-01": 1}], [{"a": 1}]),
    "ports": (dict[int, int], [{"-1": 1}], [{"a": 1}]),
    "levels": (dict[Level, int], [{"1": 1}], [{"2": 1}]),
}


def near(value, chance):
    """Text that is one edit away."""
    for _ in range(12 if isinstance(value, str) and value else 0):
        at = chance.randrange(len(value))
        yield value[:at] + chance.choice([*"09:.-/ %@[xT", ""]) + value[at + chance.randrange(2) :]


async def test_the_server_and_the_class_agree(client, group):
    cls = kind(model(**{name: (row[0] | None, None) for name, row in TYPES.items()}), group=group)
    await register(client, cls)
    chance = random.Random(1)
    faults = []

    async def check(name, value, must_be_admitted):
        try:
            stored = await client.create(manifest(cls, "a", {name: value}), dry_run=True)
        except ApiError as error:
            assert error.status in (400, 422), error
            if must_be_admitted:
                faults.append(f"{name}: the server refuses {value!r}")
            return
        try:
            spec = cls.from_manifest(stored).to_manifest()["spec"]
            await client.apply(manifest(cls, "a", spec), dry_run=True)
        except p.ValidationError:
            faults.append(f"{name}: the class cannot read {value!r}")
        except ApiError:
            faults.append(f"{name}: the server refuses {value!r} as the class writes it: {spec}")

    for name, (_, good, odd) in TYPES.items():
        others = [*odd, *(edited for value in good for edited in near(value, chance))]
        await asyncio.gather(*(check(name, v, True) for v in good), *(check(name, v, False) for v in others))
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("field", "fix"),
    [
        (decimal.Decimal, "use Quantity"),
        (complex, "two floats"),
        (Iterable[int], "use a list"),
        (p.Json[int], "the type itself"),
        (re.Pattern, "use str"),
        (zoneinfo.ZoneInfo, "use str"),
        (ipaddress.IPv6Network, "IPv6Interface"),
        (p.FilePath, "use Path"),
        (p.Base64Str, "Base64Bytes"),
        (p.ImportString, "Literal of names"),
        (p.Secret[int], "in a Secret"),
        (p.PastDate, "a Rule"),
        ((dt.timedelta, p.Field(gt=dt.timedelta(0))), "int of seconds"),
        ((dt.datetime, p.Field(strict=True)), "strict=False"),
        ((bytes, p.Field(max_length=3)), "use str"),
        (enum.IntFlag("Bits", "A B"), "set of an Enum"),
        (set[model(n=int)], "frozen=True"),
        ((float, float("inf")), "default to None"),
        ((int, 2**64), "default to None"),
        ((int, p.Field(exclude=True)), "give it a default"),
        (text(pattern="[a-z&&[^b]]"), "list the characters"),
        (Annotated[list[Frozen], ListType("set")], "plain list"),
        (dict[float, int], "use str"),
        (dict[Literal[1, 2], int], "use str"),
        (dict[p.PositiveInt, int], "no bounds"),
    ],
)
def test_a_type_that_they_cannot_agree_on_is_refused_with_the_fix(field, fix):
    with pytest.raises(DefinitionError, match=f"spec.x: .*{fix}"):
        schema_of(field)


@pytest.mark.parametrize(
    ("field", "before"),
    [
        (dt.timedelta, {"type": "string"}),
        (dt.datetime, {"type": "string", "format": "date-time"}),
        (p.AnyUrl, {"type": "string", "format": "uri", "minLength": 1}),
        (dt.date | dt.datetime, {"type": "string", "anyOf": [{"format": "date"}, {"format": "date-time"}]}),
        (text(pattern=r"^\d$"), {"type": "string", "pattern": r"^\d$"}),
        (dict[uuid.UUID, int], {"type": "object", "additionalProperties": {"type": "integer"}}),
    ],
)
def test_a_crd_from_before_these_checks_is_upgraded_without_force(field, before):
    wanted = definition(kind(model(x=field)), conversion={"strategy": "None"})
    live = json.loads(json.dumps(wanted))
    live["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["x"] = before
    assert {found.breaking for found in compare(live, wanted)} == {False}
