"""A class's defaults in a server-side apply: they are sent, but never take a field from another manager.

Leaving them all out would be wrong too, as the server need not have the same defaults, or any.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from platformkit.model import Manifest
from platformkit.model.unknown_fields import wire_names

# One key of a list item in the server's path to a field: `.containers[name="web"].image`.
_ITEM_KEY = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|[^,\]]*)[,\]]')
_ITEM = re.compile(rf"\[(?:{_ITEM_KEY.pattern})+")


class _WithDefaults(dict[str, Any]):
    """Part of a manifest, which knows the keys that only the class's defaults filled."""

    defaults: frozenset[str] = frozenset()


def mark_defaults(value: Any, dumped: Any) -> Any:
    """`dumped`, the JSON of `value`, with the defaults marked that nobody set or changed."""
    if isinstance(value, list | tuple) and isinstance(dumped, list) and len(value) == len(dumped):
        return list(map(mark_defaults, value, dumped))
    if isinstance(value, dict) and isinstance(dumped, dict):
        return {key: mark_defaults(value.get(key), item) for key, item in dumped.items()}
    if not (isinstance(value, BaseModel) and isinstance(dumped, dict)):
        return dumped
    marked = _WithDefaults(dumped)
    for name, key in wire_names(type(value)).items():
        if key not in dumped or key in ("apiVersion", "kind", "metadata"):
            continue
        part = getattr(value, name)
        marked[key] = mark_defaults(part, dumped[key])
        if name not in value.model_fields_set and not isinstance(part, BaseModel):
            default = type(value).model_fields[name].get_default(call_default_factory=True, validated_data=vars(value))
            if part == default:
                marked.defaults |= {key}
    return marked if marked.defaults else dict(marked)


def has_defaults(node: Any) -> bool:
    if isinstance(node, dict):
        return isinstance(node, _WithDefaults) or any(map(has_defaults, node.values()))
    return isinstance(node, list) and any(map(has_defaults, node))


def without_defaults(node: Any, fields: Sequence[str]) -> Any:
    """`node` without the defaults at `fields`, which are paths as the server gives them in a conflict."""
    if not fields:
        return node
    if isinstance(node, list):
        return [without_defaults(item, _within_item(item, fields)) for item in node]
    if not isinstance(node, dict):
        return node
    kept: Manifest = {}
    for key, value in node.items():
        within = [path[len(key) + 1 :] for path in fields if re.match(rf"\.{re.escape(key)}($|[.\[])", path)]
        if not (within and isinstance(node, _WithDefaults) and key in node.defaults):
            kept[key] = without_defaults(value, within)
    return kept


def _within_item(item: Any, fields: Sequence[str]) -> list[str]:
    return [
        path[found.end() :]
        for path in fields
        if isinstance(item, dict)
        and (found := _ITEM.match(path))
        # A key that the item lacks is one that the server defaults, such as a port's protocol.
        and all(
            key not in item or json.dumps(item[key], ensure_ascii=False) == text
            for key, text in _ITEM_KEY.findall(found[0])
        )
    ]
