"""Manifests against the tenant whose namespace they go to, by the code of `platformkit check`."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence

from platformkit.client import Client, UnknownKind
from platformkit.doctor.report import Finding, Severity
from platformkit.errors import InputError, some
from platformkit.files.documents import Document
from platformkit.model.kinds import QUOTAS
from platformkit.model.metadata import label
from platformkit.webservice.room import MAKERS
from tenancy import Tenant
from tenancy.api import names
from tenancy.api.names import TENANT_LABEL
from tenancy.checking.manifests import check_manifests

NO_TENANT = "no-tenant"
_SEVERITIES: dict[str, Severity] = {"refused": "fault", "unknown": "skipped", "warning": "warning"}


async def check(client: Client, documents: Sequence[Document]) -> AsyncIterator[Finding]:
    """`documents` are of kinds that the cluster serves."""
    try:
        await client.resolve({"apiVersion": Tenant.resource_kind.api_version, "kind": Tenant.resource_kind.kind})
    except UnknownKind:
        return
    by_namespace: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        by_namespace[_namespace(document)].append(document)
    unplaced = by_namespace.pop("", [])
    asked = dict.fromkeys([*([client.namespace] if unplaced else []), *by_namespace])
    tenants = [namespace for namespace in asked if await _is_a_tenants(client, namespace)]
    if tenants:
        by_namespace[tenants[0]] += unplaced
    elif places := [document.place() for document in unplaced if (await client.resolve(document.data)).namespaced]:
        cause = "no tenant's namespace is named, so what a tenant's guards and budget would refuse was not checked"
        yield Finding("skipped", NO_TENANT, some(places), cause, "run `platformkit check -f FILE -n NAMESPACE`")
    for namespace in tenants:
        step = f"`platformkit check -f FILE -n {namespace}` gives the fixes"
        try:
            report = await check_manifests(client, by_namespace[namespace], namespace, MAKERS)
        except InputError as error:
            yield Finding("fault", "refused", f"Namespace/{namespace}", str(error), "correct the file")
            continue
        for found in report.findings:
            code = {"refused": "refused", "unknown": "check-failed"}.get(found.outcome, "tenant-warning")
            yield Finding(_SEVERITIES[found.outcome], code, f"{found.object} in {namespace}", found.message, step)


def _namespace(document: Document) -> str:
    metadata = document.data.get("metadata")
    namespace = metadata.get("namespace") if isinstance(metadata, dict) else None
    return namespace if isinstance(namespace, str) else ""


async def _is_a_tenants(client: Client, namespace: str) -> bool:
    """By its quota, which members can read too."""
    if names.is_system(namespace):
        return False
    quota = await client.find(QUOTAS, names.OBJECT_NAME, namespace=namespace)
    return bool(quota and label(quota, TENANT_LABEL))
