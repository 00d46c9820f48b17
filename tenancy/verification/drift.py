"""How a live object departs from the rendered one."""

from collections.abc import Iterator

from platformkit.model import Manifest
from platformkit.model.metadata import key_of
from tenancy.planning.diff import patch_for


def named(obj: Manifest) -> str:
    return "/".join(filter(None, key_of(obj)))


def drift(wanted: Manifest, live: Manifest | None) -> str | None:
    if live is None:
        return "it is missing, or has lost the platform's labels"
    paths = list(_paths(patch_for(wanted, live)))
    more = f" and {len(paths) - 3} more" if paths[3:] else ""
    return f"it differs from what is rendered in {', '.join(paths[:3])}{more}" if paths else None


def _paths(patch: Manifest) -> Iterator[str]:
    for key, value in patch.items():
        if value and isinstance(value, dict):
            yield from (f"{key}.{rest}" for rest in _paths(value))
        else:
            yield key
