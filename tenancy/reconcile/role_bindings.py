"""Changing and deleting RoleBindings that a tenant made, in ways that the tenant cannot prevent."""

import contextlib

from platformkit.client import ApiError, NotFound, TooManyRequests, Unauthorized
from platformkit.client.retries import retry_on_conflict
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.kinds import (
    READ_VERBS,
    ROLE_BINDINGS,
)
from platformkit.model.metadata import key_of
from platformkit.model.patch import at_version
from rbac import Subject
from tenancy.planning.actions import Removal
from tenancy.reconcile.kept_bindings import keep_copy
from tenancy.reconcile.writer import Writer

_TRIES = 3
_EDIT_SECONDS = 0.5  # a stream of edits must not hold a removal up for longer


def reference(binding: Manifest) -> Manifest:
    """Enough to find the binding again. The whole of one can be 1.5 MB."""
    metadata = {key: binding["metadata"][key] for key in ("name", "namespace", "uid")}
    metadata["finalizers"] = [name[:253] for name in binding["metadata"].get("finalizers", ())[:1]]
    return {"apiVersion": binding["apiVersion"], "kind": binding["kind"], "metadata": metadata}


async def remove_subjects(writer: Writer, binding: Manifest, removal: Removal, *, or_delete: bool = True) -> None:
    """The others in it keep their access, unless the binding cannot be edited: then it is deleted, or Refused."""
    _, namespace, name = key_of(binding)
    kept: list[Manifest] = []

    async def edit(_: bool) -> bool:
        """Whether that was enough."""
        nonlocal binding, kept
        kept = []  # so that a read that fails is raised, and deletes nothing
        if (live := await writer.client.find(ROLE_BINDINGS, name, namespace=namespace)) is None:
            return True
        subjects = live.get("subjects", [])
        kept = [subject for subject in subjects if not removal.covers(Subject.from_manifest(subject, namespace))]
        if kept == subjects:
            return True
        if removal.keeps_copies:
            await keep_copy(writer, removal.tenant, live)
        binding = reference(live)
        if kept:
            patch = at_version(live, {"subjects": kept})
            await writer.client.patch(ROLE_BINDINGS, name, patch, namespace=namespace, dry_run=writer.dry_run)
            writer.record("configured", binding, binding)
        return bool(kept)

    try:
        if await retry_on_conflict(edit, _EDIT_SECONDS):
            return
    except ApiError as error:  # an edit takes the rights that the role grants, and fails if the role is gone
        if isinstance(error, TooManyRequests | Unauthorized) or not kept:
            raise
        if not or_delete:
            raise Refused(
                f"you may not edit RoleBinding {namespace}/{name}, and deleting it would end the access of the others "
                "in it; ask an admin to run this"
            ) from None
        writer.warnings.append(
            f"RoleBinding {namespace}/{name} could not be edited, so it was deleted, and the {len(kept)} others in it "
            f"lost what it gave them: {error}"[:1024]
        )
    await delete_binding(writer, binding)


async def delete_binding(writer: Writer, binding: Manifest) -> None:
    """A binding that a finalizer holds still grants. Once it is marked for deletion, no finalizer can be added."""
    _, namespace, name = key_of(binding)
    if writer.dry_run:
        await writer.delete(binding)
        return
    live: Manifest | None = binding
    for _ in range(_TRIES):
        if live and live["metadata"].get("finalizers"):
            # No resourceVersion, or endless edits would keep this out. A change of finalizers alone needs no rights
            # that the role grants.
            with contextlib.suppress(NotFound):
                await writer.client.patch(ROLE_BINDINGS, name, {"metadata": {"finalizers": None}}, namespace=namespace)
        await writer.delete(binding)
        live = await writer.client.find(ROLE_BINDINGS, name, namespace=namespace)
        if live is None or live["metadata"]["uid"] != binding["metadata"]["uid"]:
            writer.record("deleted", binding, None)
            return
    raise Refused("it is still there after it was deleted")


# What a workload needs to elect a leader and to report. Neither grants a right nor yields a token.
_HARMLESS_TO_WRITE = {"leases", "events", "configmaps"}


def can_let_someone_in(rule: Manifest) -> bool:
    resources = set(rule.get("resources") or ())
    opens_a_shell = not resources.isdisjoint({"pods/exec", "pods/attach", "pods/*", "*"})  # `get` is enough for that
    return opens_a_shell or not (set(rule["verbs"]) <= set(READ_VERBS) or resources <= _HARMLESS_TO_WRITE)
