"""Copies of the RoleBindings that an adopted namespace's team loses with its Tenant, which a release gives back."""

import contextlib
import hashlib
import json
from collections.abc import Collection

from platformkit.client import AlreadyExists, ApiError
from platformkit.model import Manifest
from platformkit.model.kinds import CONFIG_MAPS, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from rbac import Subject
from tenancy.api import names
from tenancy.planning.membership import member_name
from tenancy.planning.ownership import is_kept_binding, managed_object
from tenancy.reconcile.writer import Writer

_KEY = "binding.json"


async def keep_copy(writer: Writer, tenant: str, binding: Manifest) -> None:
    """Never fails, as access must end whatever happens. Of two copies the first stays, which has more subjects."""
    _, namespace, name = key_of(binding)
    if writer.dry_run or grants_our_role(binding):
        return
    metadata = {
        key: binding["metadata"][key] for key in ("name", "labels", "annotations") if key in binding["metadata"]
    }
    kept = {"metadata": metadata, "roleRef": binding["roleRef"], "subjects": binding.get("subjects", [])}
    copy_name = names.KEPT_BINDING_PREFIX + hashlib.sha256(name.encode()).hexdigest()[:16]
    copy = managed_object(CONFIG_MAPS, tenant, namespace or "", copy_name, data={_KEY: json.dumps(kept)})
    try:
        with contextlib.suppress(AlreadyExists):
            await writer.client.create(copy)
    except ApiError as error:
        writer.warnings.append(f"no copy of RoleBinding {namespace}/{name[:253]} could be kept: {error}"[:1024])


async def give_back(writer: Writer, ours: list[Manifest], removed: Collection[str]) -> None:
    """Restore the bindings of which these objects of ours hold a copy, but for members who were `removed` since."""
    for copy in filter(is_kept_binding, ours):
        kept = _without(copy, removed)
        _, namespace, name = key_of(kept)
        live = await writer.client.find(ROLE_BINDINGS, name, namespace=namespace)
        there = live.get("subjects", []) if live else []
        back = [subject for subject in kept["subjects"] if subject not in there]
        if not back or (live and live["roleRef"] != kept["roleRef"]):
            continue
        if live:
            await writer.patch(live, {"subjects": [*back, *there]})
        else:
            await writer.put(kept, None)
        whom = ", ".join(str(Subject.from_manifest(subject, namespace)) for subject in back)
        writer.warnings.append(f"RoleBinding {namespace}/{name} gives {kept['roleRef']['name']} back to {whom}"[:1024])


async def remove_from_copies(writer: Writer, namespace: str, member: Subject) -> None:
    """Remove the member from the saved copies too, so that `release` does not restore their access."""
    ours = await writer.client.list(CONFIG_MAPS, namespace=namespace, labels=names.MANAGED_LABEL)
    for copy in filter(is_kept_binding, ours):
        if (kept := _without(copy, [member_name(member)])) != _without(copy, ()):
            await writer.patch(copy, {"data": {_KEY: json.dumps(kept)}})


def _without(copy: Manifest, members: Collection[str]) -> Manifest:
    namespace = copy["metadata"]["namespace"]
    kept: Manifest = {"apiVersion": ROLE_BINDINGS.api_version, "kind": ROLE_BINDINGS.kind} | json.loads(
        copy["data"][_KEY]
    )
    kept["metadata"]["namespace"] = namespace
    kept["subjects"] = [
        one for one in kept["subjects"] if member_name(Subject.from_manifest(one, namespace)) not in members
    ]
    return kept


def grants_our_role(binding: Manifest) -> bool:
    role = binding["roleRef"]
    return bool(role["kind"] == "ClusterRole" and role["name"].startswith(f"{names.OBJECT_NAME}:"))
