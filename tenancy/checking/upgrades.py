"""A dry run of a change to a stored object, sent as the tool that wrote the object would send it.

Each tool takes out what it wrote before and no longer does. Under any other name, the old and the new would be merged.
"""

import json
from typing import Any

from platformkit.client import Client
from platformkit.model import Manifest
from platformkit.model.metadata import LAST_APPLIED, annotation, key_of
from tenancy.checking.helm import RELEASE

_STRATEGIC = ("v1", "apps/v1", "batch/v1")
_MERGE_KEYS = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "imagePullSecrets"), ("name",)),
    "volumeMounts": ("mountPath",),
    "ports": ("containerPort", "port"),
    "hostAliases": ("ip",),
    "topologySpreadConstraints": ("topologyKey",),
}
"""The lists that a strategic merge patch does not replace."""
_DO_NOT_FORCE = ("helm", "kubectl")


async def try_change(client: Client, obj: Manifest, stored: Manifest) -> Manifest:
    """What the API server would store."""
    writers = [one for one in stored["metadata"].get("managedFields", ()) if not one.get("subresource")]
    helm = next((one for one in writers if f"f:{RELEASE}" in _annotations(one)), None)
    appliers = [one for one in writers if one["operation"] == "Apply"]
    last_applied = None if helm else annotation(stored, LAST_APPLIED)
    writer = helm or max(appliers, key=lambda one: len(str(one.get("fieldsV1"))), default=None)
    if writer and writer["operation"] == "Apply" and not (last_applied and writer["manager"] != "kubectl"):
        manager = writer["manager"]
        return await client.apply(obj, field_manager=manager, force=manager not in _DO_NOT_FORCE, dry_run=True)
    before = _written(helm["fieldsV1"]) if helm else _parsed(last_applied)
    is_strategic = obj["apiVersion"] in _STRATEGIC
    patch = _patch(before, obj, is_strategic=is_strategic)
    if obj["kind"] == "Deployment" and isinstance(strategy := obj.get("spec", {}).get("strategy"), dict) and strategy:
        patch["spec"]["strategy"] = strategy | {"$patch": "replace"}  # the tools drop the defaults of another type
    _, namespace, name = key_of(stored)
    return await client.patch(
        await client.resolve(obj),
        name,
        patch,
        namespace=namespace,
        patch_type="strategic" if is_strategic else "merge",
        dry_run=True,
    )


def _annotations(writer: Manifest) -> Manifest:
    return dict(writer.get("fieldsV1", {}).get("f:metadata", {}).get("f:annotations", {}))


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "{}")
    except ValueError:
        return {}


def _written(fields: Manifest) -> Any:
    """The shape of what a field manager wrote, without the values."""
    if items := [_written(inner) | json.loads(key[2:]) for key, inner in fields.items() if key.startswith("k:")]:
        return items
    return {key[2:]: _written(inner) for key, inner in fields.items() if key.startswith("f:")}


def _patch(before: Any, after: Any, field: str = "", *, is_strategic: bool) -> Any:
    """`after`, with a deletion for whatever only `before` has."""
    if isinstance(before, dict) and isinstance(after, dict):
        kept = {key: _patch(before.get(key), value, key, is_strategic=is_strategic) for key, value in after.items()}
        return dict.fromkeys(before.keys() - {"status", "creationTimestamp"}) | kept
    if not (is_strategic and isinstance(before, list) and isinstance(after, list) and before):
        return after
    items = [one for one in (*before, *after) if isinstance(one, dict)]
    key = next((key for key in _MERGE_KEYS.get(field, ()) if all(key in one for one in items)), None)
    if key is None or len(items) < len(before) + len(after):
        return after
    old = {str(one[key]): one for one in before}
    new = {str(one[key]) for one in after}
    deleted = [{key: one[key], "$patch": "delete"} for name, one in old.items() if name not in new]
    return [*(_patch(old.get(str(one[key])), one, is_strategic=True) for one in after), *deleted]
