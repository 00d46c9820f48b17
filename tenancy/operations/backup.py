"""What a backup holds: the objects of our kinds that still count, as they would be written anew."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from platformkit.client import Client, NotFound, Unreadable
from platformkit.client.codec import decode
from platformkit.errors import InputError, Refused
from platformkit.files.documents import Document, documents_of, read_documents
from platformkit.files.syntax import Source
from platformkit.files.writing import dump_yaml
from platformkit.model import Manifest, Resource
from platformkit.model.kinds import NAMESPACES
from platformkit.model.metadata import ObjectKey, annotation, key_of, terminating
from tenancy.api import names
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.membership import Membership
from tenancy.api.platform import NO_PLATFORM, Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.operations.files import raise_all
from tenancy.planning.expiry import predates, time_of
from tenancy.planning.grants import deleted_namespaces, just_removed, removed_by_admin
from tenancy.planning.membership import member_name, subjects_of
from tenancy.planning.namespace_life import is_marked_for_deletion
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import tenant_of
from tenancy.planning.settings import STANDARD
from tenancy.reconcile.observe import observe
from tenancy.reconcile.off_boarded import read_off_boarded
from tenancy.reconcile.storage import note_other_tools_keys

AT_HOME = ("BudgetRequest", "Membership", "Subnamespace")
_CLASSES: list[type[Resource]] = [Platform, Tenant, BudgetRequest, Membership, Subnamespace]
_STATUS = {"Tenant": ("namespaces",), "Subnamespace": ("namespace",), "BudgetRequest": ("approved", "denied")}
# Another cluster's tools would take a restored object for their own, and prune it.
_OF_THIS_CLUSTER = (
    *(
        names.GITOPS_ANNOTATION,
        names.DELETE_MARK,
        names.EXPIRE_MARK,
        names.RESTORED_ANNOTATION,
        names.INVALID_ANNOTATION,
    ),
    *("kubectl.kubernetes.io/", "app.kubernetes.io/managed-by"),
    *("helm.sh/", "meta.helm.sh/", "argocd.argoproj.io/", "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/"),
)


async def back_up(client: Client, workloads: Sequence[type[Resource]] = ()) -> tuple[list[Manifest], list[str]]:
    """The objects, in the order of restoring, and a warning for each that is not valid. It only reads."""
    found, warnings, invalid = [], [], set()
    for cls in (*_CLASSES, *workloads):
        try:
            listed = await client.list(cls.resource_kind)
        except NotFound:
            if cls is Tenant:
                raise Refused("platformkit is not installed here; is this the cluster that you mean?") from None
            continue
        for obj in sorted(listed, key=lambda obj: obj["metadata"]["creationTimestamp"]):
            problem = _why_unreadable(cls, obj)
            if problem and cls is Platform:
                raise Refused(f"{problem}; no restore could work with that, so correct it first")
            if problem and cls is not Tenant:  # what a tenant writes must not spoil everyone's backup
                warnings.append(f"{problem}; it is left out")
                continue
            if problem:
                warnings.append(f"{problem}; it is saved, and is restored only once it is corrected in the file")
                invalid.add(obj["metadata"]["name"])
            found.append(obj)
    tenants = {obj["metadata"]["name"]: obj for obj in found if obj["kind"] == "Tenant"}
    if tenants and not any(obj["kind"] == "Platform" for obj in found):
        raise Refused(f"{NO_PLATFORM}. A backup without it would restore the tenants with none of its restrictions")
    observed = await observe(client, list(tenants), access_only=True) if tenants else {}
    # Restored without their Tenant, these could land in a namespace of the same name that no guard holds.
    labelled = await client.list(NAMESPACES, labels=names.TENANT_LABEL)
    abandoned = {one["metadata"]["name"] for one in labelled if not _stays(tenants.get(tenant_of(one) or ""))}
    found = [obj for obj in found if obj["metadata"].get("namespace") not in abandoned]
    warnings += [
        f"{one['metadata']['name']} has lower default requests than it would get in a new cluster, where its workloads "
        "may then not fit; `platformkit install` says what is in the way"
        for one in labelled
        if annotation(one, names.REQUESTS_ANNOTATION) not in (None, STANDARD)
    ]
    for tenant in tenants.values():
        note_other_tools_keys(tenant, client.field_manager)
    kept = (_less_the_removed(obj, tenants, observed) for obj in _still_counting(found))
    saved = [_saved(obj) for obj in kept if obj]
    if off_boarded := list((await read_off_boarded(client)).members):
        for obj in (obj for obj in saved if obj["kind"] == "Platform"):
            obj["metadata"].setdefault("annotations", {})[names.OFF_BOARDED_ANNOTATION] = "\n".join(off_boarded)
    for obj in (obj for obj in saved if obj["kind"] == "Tenant" and obj["metadata"]["name"] in invalid):
        obj["metadata"].setdefault("annotations", {})[names.INVALID_ANNOTATION] = "true"
    return saved, warnings


def read_backup(sources: Sequence[str | os.PathLike[str]], workloads: Sequence[type[Resource]] = ()) -> list[Manifest]:
    """What `back_up` or `kubectl get -o yaml` printed. Raises InputError with every problem, one a line."""
    classes = classes_by_kind(workloads)
    documents: dict[ObjectKey, Document] = {}
    objects, problems = [], []
    for document in read_documents(sources, any_size=True):
        try:
            obj = _parsed_or_marked(document, classes)
            if (first := documents.setdefault(key_of(obj), document)) is not document:
                raise document.error(("metadata", "name"), f"this {obj['kind']} is also at {first.place()}; keep one")
            objects.append(obj)
        except InputError as problem:
            problems.append(problem)
    raise_all(problems)
    if not any(obj["kind"] in ("Platform", "Tenant") for obj in objects):
        raise InputError(f"{', '.join(map(str, sources))} holds no Platform and no Tenant; give what `backup` printed")
    return [_saved(obj) for obj in _still_counting(objects)]


def classes_by_kind(workloads: Sequence[type[Resource]]) -> dict[str, type[Resource]]:
    return {cls.resource_kind.kind: cls for cls in (*_CLASSES, *workloads)}


def _stays(tenant: Manifest | None) -> bool:
    return tenant is not None and not terminating(tenant)


def _why_unreadable(cls: type[Resource], obj: Manifest) -> str | None:
    """Asks the reader that a restore uses, which has limits that the API server has not."""
    title = "/".join(filter(None, key_of(obj)))
    try:
        # In a List, as `-o json` prints it, which nests it deeper.
        text = dump_yaml([{"kind": "List", "items": [_saved(obj)]}])
        [document] = documents_of([Source(title, text.encode(), any_size=True)])
        _parsed(document, {obj["kind"]: cls})
    except RecursionError:
        return f"{title}: it is nested too deeply"
    except InputError as error:
        # Its line is that of no file.
        return re.sub(r":\d+:( items\[0\]:)?", ":", str(error).partition("\n")[0], count=1)
    return None


def _parsed_or_marked(document: Document, classes: dict[str, type[Resource]]) -> Manifest:
    """A Tenant that was not valid when it was saved fails alone, in the restore, and does not hold up the rest."""
    try:
        return _parsed(document, classes)
    except InputError:
        obj = document.data
        with contextlib.suppress(KeyError, TypeError):
            if obj["kind"] == "Tenant" and obj["metadata"]["annotations"][names.INVALID_ANNOTATION]:
                names.check_name(obj["metadata"]["name"])
                return obj
        raise


def _parsed(document: Document, classes: dict[str, type[Resource]]) -> Manifest:
    kind = document.kind_among(classes, f"a backup holds only {', '.join(classes)}")
    parsed = document.parse(classes[kind])
    obj = parsed.to_manifest()
    if not parsed.name or (parsed.resource_kind.namespaced and not parsed.namespace):
        raise document.error(("metadata", "namespace" if parsed.name else "name"), "is missing; add it")
    if not parsed.resource_kind.namespaced:
        obj["metadata"].pop("namespace", None)
    # Parsing leaves these out, as no one writes them.
    given = document.data["metadata"]
    obj["metadata"] |= {
        key: str(given[key]) for key in ("uid", "creationTimestamp", "deletionTimestamp") if given.get(key)
    }
    status = document.data.get("status") or {}
    try:
        kept = {key: status[key] for key in _STATUS.get(kind, ()) if key in status}
        obj["status"] = decode(classes[kind], obj | {"status": kept}).to_manifest()["status"] if kept else {}
    except (Unreadable, TypeError):
        raise document.error(("status",), "is not as `backup` prints it; correct it, or take it out") from None
    return obj


def _still_counting(objects: Iterable[Manifest]) -> Iterator[Manifest]:
    """Written anew, what has ended with an earlier Tenant would count again, and what was to be deleted come back."""
    objects = [obj for obj in objects if not terminating(obj) and not is_marked_for_deletion(obj)]
    tenants = {obj["metadata"]["name"]: obj for obj in objects if obj["kind"] == "Tenant"}
    for obj in objects:
        tenant = tenants.get(obj["metadata"].get("namespace"))
        if obj["kind"] in AT_HOME and tenant is None:
            continue
        is_dated = tenant and "creationTimestamp" in tenant["metadata"]
        if obj["kind"] in ("Membership", "BudgetRequest") and tenant and is_dated and predates(obj, tenant):
            continue
        if obj["kind"] == "Membership" and (end := time_of(obj["spec"])) and end <= datetime.now(UTC):
            continue
        yield obj


def _less_the_removed(
    obj: Manifest, tenants: dict[str, Manifest], observed: dict[str, ObservedTenant]
) -> Manifest | None:
    """Who was removed is recorded on the namespaces, which a new cluster lacks."""
    home = obj["metadata"].get("namespace")
    if obj["kind"] == "Membership":
        if is_among(obj["spec"]["subject"], just_removed(tenants[home], observed[home])):
            return None
        if not (gone := deleted_namespaces(obj, observed[home])):
            return obj
        left = [name for name in obj["spec"]["namespaces"] if name not in gone]
        return obj | {"spec": obj["spec"] | {"namespaces": left}} if left else None
    if obj["kind"] != "Subnamespace":
        return obj
    removed = removed_by_admin(tenants[home], observed[home])
    spec = obj.get("spec", {})
    roles = {
        key: [one for one in spec[key] if not is_among(one, removed)]
        for key in ("developers", "viewers")
        if key in spec
    }
    return obj | {"spec": spec | roles}


def is_among(member: str, recorded: Iterable[str]) -> bool:
    return not set(map(member_name, subjects_of([member]))).isdisjoint(recorded)


def _saved(obj: Manifest) -> Manifest:
    given = obj["metadata"]
    # By its UID, a restore tells the Tenant that was saved from one that was made since.
    metadata = {key: given.get(key) for key in ("name", "namespace", *(["uid"] if obj["kind"] == "Tenant" else []))}
    for section in ("labels", "annotations"):
        metadata[section] = {k: v for k, v in given.get(section, {}).items() if not k.startswith(_OF_THIS_CLUSTER)}
    status = {
        key: value for key in _STATUS.get(obj["kind"], ()) if (value := obj.get("status", {}).get(key)) is not None
    }
    saved = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": {k: v for k, v in metadata.items() if v}}
    return saved | {"spec": obj.get("spec", {})} | ({"status": status} if status else {})
