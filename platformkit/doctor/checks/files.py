"""Manifests against what the cluster serves: kinds that have no match, and fields that would be pruned.

Those that go to a tenant's namespace are also held against its guards and budget.
"""

import contextlib
import difflib
from collections.abc import AsyncIterator, Iterator
from typing import Any

import orjson

from platformkit.client import Forbidden, NotFound, ServerError, UnknownKind
from platformkit.client.discovery import api_path
from platformkit.crd.unions import FREE_FORM
from platformkit.doctor.checks import crds, tenant_files
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.errors import some
from platformkit.files.documents import Document
from platformkit.model import Manifest
from platformkit.model.kinds import CRDS
from platformkit.model.resource import field_path

Path = tuple[int | str, ...]


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    served: list[Document] = []
    sound = True
    async for finding in _against_schemas(cluster, served):
        sound = False
        yield finding
    async for finding in tenant_files.check(cluster.without_retries, served):
        # That no tenant was asked matters only where the answer would be "ok".
        if sound or finding.code != tenant_files.NO_TENANT:
            yield finding


async def _against_schemas(cluster: Cluster, served: list[Document]) -> AsyncIterator[Finding]:
    """Adds to `served` the documents whose kind the cluster has."""
    published: dict[str, Manifest] = {}
    for document in cluster.documents:
        api_version = document.data.get("apiVersion")
        kind = document.data.get("kind")
        if not (isinstance(api_version, str) and isinstance(kind, str) and api_version.count("/") < 2):
            cause = "it lacks an apiVersion (GROUP/VERSION) or a kind"
            yield Finding("fault", "no-match", document.place(), cause, "add both, or leave this document out")
            continue
        try:
            await cluster.without_retries.resolve(document.data)
        except UnknownKind:
            yield await _no_match(cluster, document, api_version, kind)
            continue
        except ServerError as error:
            cause = f"the server of {api_version} does not answer: {error}"
            yield Finding("fault", "no-match", document.place(), cause, "see the findings on APIServices")
            continue
        served.append(document)
        if api_version not in published:
            published[api_version] = await _schemas(cluster, api_version)
        for finding in _pruned(document, published[api_version]):
            yield finding


async def _no_match(cluster: Cluster, document: Document, api_version: str, kind: str) -> Finding:
    cause, step = await _why_unknown(cluster, api_version.rpartition("/")[0], kind)
    return Finding(
        "fault", "no-match", document.place(), f'no matches for kind "{kind}" in {api_version}: {cause}', step
    )


async def _why_unknown(cluster: Cluster, group: str, kind: str) -> tuple[str, str]:
    def defines(crd: Manifest) -> bool:
        with contextlib.suppress(KeyError, TypeError):  # It may be from the user's file.
            return (crd["kind"], crd["spec"]["group"], crd["spec"]["names"]["kind"]) == (CRDS.kind, group, kind)
        return False

    served = await cluster.without_retries.kinds("get")
    if same := [each for each in served if (each.group, each.kind) == (group, kind)]:
        return "that version is not served", f"write apiVersion: {same[0].api_version}, and adapt the fields"
    with contextlib.suppress(Forbidden):
        for crd in filter(defines, await cluster.all(CRDS)):
            for finding in crds.findings(crd):
                return f"{finding.subject} exists, but {finding.cause}", finding.next_step
    if here := next((document for document in cluster.documents if defines(document.data)), None):
        step = "apply the CRD first, and wait with `kubectl wait --for=condition=Established`"
        return f"its CRD, at {here.place()}, is not installed yet", step
    neighbours = {each.kind.lower(): each.kind for each in served if each.group == group}
    if elsewhere := [each.api_version for each in served if each.kind == kind]:
        return f"it is served in {some(elsewhere)}", "write that apiVersion, or install the CRD of the group you mean"
    if close := difflib.get_close_matches(kind.lower(), neighbours, 1, 0.75):
        return "the group has no such kind", f"write kind: {neighbours[close[0]]}, if that is what you mean"
    return "no CRD or APIService serves it", "install the operator or CRD that defines it, or check the context"


async def _schemas(cluster: Cluster, api_version: str) -> Manifest:
    """OpenAPI covers built-in and custom kinds alike, and any user may read it."""
    try:
        page = orjson.loads(await cluster.without_retries.request("GET", f"/openapi/v3{api_path(api_version)}"))
        return dict(page["components"]["schemas"])
    except (NotFound, ServerError, KeyError, orjson.JSONDecodeError):
        return {}


def _pruned(document: Document, schemas: Manifest) -> Iterator[Finding]:
    group, _, version = document.data["apiVersion"].rpartition("/")
    wanted = {"group": group, "version": version, "kind": document.data["kind"]}
    root = next((each for each in schemas.values() if wanted in each.get("x-kubernetes-group-version-kind", ())), None)
    if root is None:
        cause = f"the cluster publishes no schema for {wanted['kind']}, so its fields were not checked"
        yield Finding("skipped", "no-schema", document.place(), cause, "try `kubectl apply --dry-run=server`")
        return
    for path, known in _unknown(document.data, root, schemas, ()):
        close = difflib.get_close_matches(str(path[-1]), known, 1)
        cause = f"{wanted['kind']} has no field {field_path(path)}; kubectl refuses it, and other clients lose it"
        step = f"did you mean {close[0]}?" if close else "remove it, check its indentation, or update the CRD"
        yield Finding("fault", "field-pruned", document.place(path), cause, step)


def _unknown(value: Any, schema: Manifest, schemas: Manifest, path: Path) -> Iterator[tuple[Path, list[str]]]:
    if reference := schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref"):
        schema = schemas[reference.rpartition("/")[2]]
        if "properties" not in schema:
            return  # Kubernetes' own opaque types, such as RawExtension.
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from _unknown(item, schema["items"], schemas, (*path, index))
    elif isinstance(value, dict) and schema.get("type") == "object":
        fields = schema.get("properties", {})
        rest = schema.get("additionalProperties")
        for key, item in value.items():
            if isinstance(below := fields.get(key, rest), dict):
                yield from _unknown(item, below, schemas, (*path, key))
            elif not (rest or schema.get(FREE_FORM)):
                yield (*path, key), list(fields)
