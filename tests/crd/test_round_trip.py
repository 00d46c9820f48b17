"""Generated models and values go through the real API server and come back unchanged."""

import asyncio
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field

from platformkit.crd import register
from platformkit.model import Quantity
from tests.crd.kinds import kind, model

TEXT = st.text(max_size=8)
INTEGERS = st.integers(-(2**63), 2**63 - 1)
JSON = st.recursive(
    st.booleans() | INTEGERS | TEXT,
    lambda inner: st.lists(inner | st.none(), max_size=2) | st.dictionaries(TEXT, inner | st.none(), max_size=2),
    max_leaves=4,
)
# Each is a type, and a strategy for its values.
LEAVES = [
    (int, INTEGERS),
    (Annotated[int, Field(gt=0, le=5)], st.integers(1, 5)),
    (float, st.floats(-1e15, 1e15)),
    (bool, st.booleans()),
    (str, TEXT),
    (Annotated[str, Field(min_length=1, max_length=3)], st.text(min_size=1, max_size=3)),
    (Literal["on", "off", "1e3"], st.sampled_from(["on", "off", "1e3"])),
    (int | str, INTEGERS | TEXT),
    (Quantity, st.sampled_from(["500m", "0.5", "16Gi", "2"])),
    (date, st.dates()),
    (datetime, st.datetimes(timezones=st.just(UTC))),
    (set[str], st.sets(TEXT, max_size=3)),
    (list[int | None], st.lists(INTEGERS | st.none(), max_size=3)),
    (dict[str, Any], st.dictionaries(TEXT, JSON, max_size=2)),
    (Any, JSON),
]
NAMES = st.sampled_from(["size", "max_surge", "namespace", "type", "properties", "default", "items", "required"])


@st.composite
def shapes(draw, depth):
    form = draw(st.sampled_from(["model", "list", "map", "union", "leaf"])) if depth else "leaf"
    if form == "leaf":
        return draw(st.sampled_from(LEAVES))
    if form == "model":
        return draw(models(depth - 1))
    annotation, values = draw(shapes(depth - 1))
    if form == "list":
        return list[annotation], st.lists(values, max_size=2)
    if form == "map":
        return dict[str, annotation], st.dictionaries(TEXT, values, max_size=2)
    left, right = model(tag=Literal["l"], left=annotation), model(tag=Literal["r"], right=(int, 7))
    return left | right, st.builds(left, tag=st.just("l"), left=values) | st.builds(right, tag=st.just("r"))


@st.composite
def models(draw, depth):
    fields, required, optional = {}, {}, {}
    for name in draw(st.lists(NAMES, min_size=1, max_size=4, unique=True)):
        annotation, values = draw(shapes(depth))
        presence = draw(st.sampled_from(["required", "none", "default"]))
        if presence == "required":
            fields[name], required[name] = annotation, values
        else:
            fields[name] = (annotation | None, None) if presence == "none" else (annotation, draw(values))
            optional[name] = values
    cls = model(**fields)
    return cls, st.fixed_dictionaries(required, optional=optional).map(lambda chosen: cls(**chosen))


def examples(count):
    found = []

    @settings(max_examples=count)
    @given(models(2), st.data())
    def collect(generated, data):
        found.append((generated[0], [data.draw(generated[1]) for _ in range(3)]))

    collect()
    return found


async def test_generated_models_come_back_unchanged(client, group):
    # Ten models share a CRD, because each new one costs the server two seconds.
    async def check(number, batch):
        spec = model(**{f"m{index}": cls for index, (cls, _) in enumerate(batch)})
        cls = kind(spec, group=group, name=f"Batch{number}")
        await register(client, cls)
        for turn, write in enumerate((client.create, client.apply, client.create)):
            sent = cls.new(f"o{turn}", **{f"m{index}": values[turn] for index, (_, values) in enumerate(batch)})
            await write(sent)
            stored = await client.get(cls.resource_kind, sent.name)
            assert spec.model_validate(stored["spec"]) == sent.spec

    found = await asyncio.to_thread(examples, 60)
    assert len(found) == 60
    await asyncio.gather(*(check(number, found[number::6]) for number in range(6)))
