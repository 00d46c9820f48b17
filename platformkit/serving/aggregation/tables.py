"""The `Table` that `kubectl get` asks for, from the columns that a CRD of the same class would have."""

import re
from datetime import UTC, datetime
from typing import Any

import orjson

from platformkit.model import Manifest

_STEP = re.compile(r"""\.((?:\\.|[^.\[])+)|\[\?\(@\.type=="(\w+)"\)\]""")
_NAME = {"name": "Name", "type": "string", "format": "name", "priority": 0, "jsonPath": ".metadata.name"}


def wants_table(accept: str) -> bool:
    first = set(accept.partition(",")[0].replace(" ", "").split(";"))
    return {"as=Table", "v=v1", "g=meta.k8s.io"} <= first


def table(columns: list[Manifest], objects: list[Manifest], include: str) -> Manifest:
    # A computed object often has no age.
    dated = any("creationTimestamp" in obj["metadata"] for obj in objects)
    shown = [_NAME, *(each for each in columns if dated or each["jsonPath"] != ".metadata.creationTimestamp")]
    rows = [{"cells": [_cell(column, obj) for column in shown], "object": _included(obj, include)} for obj in objects]
    definitions = [{key: value for key, value in column.items() if key != "jsonPath"} for column in shown]
    return {
        "apiVersion": "meta.k8s.io/v1",
        "kind": "Table",
        "metadata": {},
        "columnDefinitions": definitions,
        "rows": rows,
    }


def _included(obj: Manifest, include: str) -> Manifest | None:
    if include == "Metadata":
        return {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": obj["metadata"]}
    return obj if include == "Object" else None


def _cell(column: Manifest, obj: Manifest) -> Any:
    value: Any = obj
    for key, condition in _STEP.findall(column["jsonPath"]):
        if condition:
            value = next((each for each in value or () if each.get("type") == condition), None)
        else:
            value = value.get(key.replace("\\", "")) if isinstance(value, dict) else None
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode()
    return _age(value) if column["type"] == "date" and value else value


def _age(moment: str) -> str:
    seconds = int((datetime.now(UTC) - datetime.fromisoformat(moment).astimezone(UTC)).total_seconds())
    size, unit = next((step for step in ((86400, "d"), (3600, "h"), (60, "m")) if seconds >= 2 * step[0]), (1, "s"))
    return f"{seconds // size}{unit}"
