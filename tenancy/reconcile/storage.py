"""Tenant and Subnamespace objects in the cluster: find them, and store a spec exactly."""

from collections.abc import Sequence

from platformkit.client import Client, NotFound, Unreadable
from platformkit.client.codec import decode
from platformkit.client.retries import each, retry_on_conflict
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import CRDS
from platformkit.model.metadata import annotation, terminating
from platformkit.model.patch import at_version, merge_patch
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.namespace_life import is_marked_for_deletion
from tenancy.reconcile.observe import FEW, objects_with_addresses
from tenancy.reconcile.writer import Writer, merged


async def stored_tenant(client: Client, name: str) -> Manifest:
    if stored := await client.find(Tenant.resource_kind, name):
        return stored
    raise no_such_tenant(name)


def no_such_tenant(name: str) -> NotFound:
    return NotFound(404, "NotFound", f'there is no tenant "{name}"; `platformkit tenant list` shows them all')


async def stored_tenants(client: Client, wanted: Sequence[str] | None = None) -> dict[str, Manifest]:
    """All of them, or at least those that are `wanted`."""
    try:
        if wanted is not None and len(wanted) <= FEW:
            found = await each(lambda name: client.find(Tenant.resource_kind, name), wanted)
            return {obj["metadata"]["name"]: obj for obj in found if obj}
        return {obj["metadata"]["name"]: obj for obj in await client.list(Tenant.resource_kind)}
    except NotFound:  # not installed
        return {}


async def stored_platform(client: Client) -> Platform:
    """The cluster's Platform object, or the defaults if it has none."""
    try:
        return await client.get(Platform, "default")
    except NotFound:
        return Platform.new("default")


async def load_platform(client: Client) -> Platform:
    """The settings that tenants are rendered with."""
    platform = (await stored_platform(client)).with_counted(await client.list(CRDS, labels=TENANT_COUNT))
    return platform.with_addresses(await objects_with_addresses(client))


async def store(
    writer: Writer,
    obj: Tenant | Subnamespace,
    live: Manifest | None,
    *,
    timeout: float,
    create_only: bool = False,
    prune_metadata: bool = False,
) -> Manifest:
    """Make the stored spec exactly this one. Labels and annotations are added to.

    With `prune_metadata`, those that we wrote earlier, and `obj` lacks, are taken off. Other tools' stay.
    """
    kind = obj.resource_kind
    namespace = obj.namespace if obj.resource_kind.namespaced else None
    given = {"labels": obj.metadata.labels, "annotations": obj.metadata.annotations}
    metadata = {"name": obj.name} | {key: value for key, value in (given | {"namespace": namespace}).items() if value}
    wanted: Manifest = {"apiVersion": obj.api_version, "kind": obj.kind, "metadata": metadata, "spec": _spec(obj)}

    async def write(again: bool) -> Manifest:
        stored = await writer.client.find(kind, obj.name, namespace=namespace) if again else live
        if stored is None:
            written = wanted if writer.dry_run else await writer.client.create(wanted)
            writer.record("created", None, wanted)
            return written
        if terminating(stored):
            raise Refused(f'{obj.kind} "{obj.name}" is being deleted; try again once it is gone')
        if is_marked_for_deletion(stored) and not is_marked_for_deletion(wanted):
            raise Refused(
                f'Subnamespace "{obj.name}" is marked for deletion; wait until it is gone, '
                f"or remove its annotation {names.DELETE_MARK}"
            )
        if stored["spec"].get("suspended") and not wanted["spec"].get("suspended"):
            writer.warnings.append(f"{obj.name} stays suspended; `platformkit tenant resume {obj.name}` ends that")
            wanted["spec"]["suspended"] = True
        spec_is_same = wanted["spec"] in (stored["spec"], _stored_spec(stored))
        if create_only and not spec_is_same:
            raise Refused(exists(obj.name))
        ours = _written_by(stored, writer.client.field_manager) if prune_metadata else {}
        edits = {key: dict.fromkeys(ours.get(key, ())) | new for key, new in given.items()}
        added = {key: new for key, new in edits.items() if not new.items() <= stored["metadata"].get(key, {}).items()}
        if spec_is_same and not added:
            writer.record("unchanged", stored, wanted)
            return stored
        if writer.dry_run:
            written = merged(stored, {"metadata": added}) | {"spec": wanted["spec"]}
        else:
            patch = at_version(stored, {"metadata": added, "spec": merge_patch(stored["spec"], wanted["spec"])})
            written = await writer.client.patch(kind, obj.name, patch, namespace=namespace)
        writer.record("configured", stored, wanted | {"metadata": metadata | added})
        return written

    return await retry_on_conflict(write, timeout, creates=True)


def _written_by(live: Manifest, manager: str) -> dict[str, list[str]]:
    """The labels and annotations that this field manager set, but for our own bookkeeping."""
    entries = (entry for entry in live["metadata"].get("managedFields", ()) if entry.get("manager") == manager)
    held = [entry.get("fieldsV1", {}).get("f:metadata", {}) for entry in entries]
    theirs = (annotation(live, names.OTHER_KEYS_ANNOTATION) or "").split(",")
    return {
        section: [
            key for key in keys if key not in theirs and any(f"f:{key}" in one.get(f"f:{section}", ()) for one in held)
        ]
        for section, keys in _users_keys(live).items()
    }


def _users_keys(live: Manifest) -> dict[str, list[str]]:
    sections = {section: live["metadata"].get(section, {}) for section in ("labels", "annotations")}
    return {
        section: [key for key in keys if not key.startswith(f"{names.GROUP}/")] for section, keys in sections.items()
    }


def note_other_tools_keys(live: Manifest, manager: str) -> None:
    """For a backup. A restore writes every label and annotation as ours, and `apply` must not prune the others'."""
    ours = _written_by(live, manager)
    theirs = {key for section, keys in _users_keys(live).items() for key in keys if key not in ours[section]}
    if theirs := {key for key in theirs if not key.startswith("kubectl.kubernetes.io/")}:
        live["metadata"].setdefault("annotations", {})[names.OTHER_KEYS_ANNOTATION] = ",".join(sorted(theirs))


def _spec(obj: Tenant | Subnamespace) -> Manifest:
    spec = obj.spec.to_manifest()
    return {key: value for key, value in spec.items() if key != "suspended" or value}


def _stored_spec(stored: Manifest) -> Manifest | None:
    """In our spelling, so that `cpu: 2` from kubectl equals `cpu: "2"`. None if it is not valid."""
    try:
        return _spec(decode(Tenant if stored["kind"] == "Tenant" else Subnamespace, stored))
    except Unreadable:
        return None


def exists(name: str) -> str:
    return f'tenant "{name}" exists with another spec; to change it, use `platformkit tenant apply`'


def is_stored_as(obj: Tenant, stored: Manifest) -> bool:
    """Whether the two specs are the same, suspension aside."""
    return _spec(obj) | {"suspended": None} == (_stored_spec(stored) or {}) | {"suspended": None}
