"""A tenant's settings, for whoever asks: an admin reads the objects themselves, and a member their summary."""

import contextlib
from collections.abc import Iterable
from datetime import UTC, datetime

from platformkit.client import Client, Forbidden, NotFound
from platformkit.client.codec import decode
from platformkit.client.retries import each
from platformkit.errors import Refused
from platformkit.model.kinds import CONFIG_MAPS, NAMESPACES, QUOTAS
from platformkit.model.metadata import label
from tenancy.api import names
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning.approvals import with_approvals
from tenancy.planning.observed import TENANT_WRITTEN_KINDS, ObservedTenant, trim_written
from tenancy.planning.summary import Summary, parse_summary
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import load_platform, stored_tenant


async def read_summary(client: Client, tenant: str) -> Summary:
    """With a member's rights. A stranger hears the same whether or not the tenant exists."""
    try:
        found = await client.get(CONFIG_MAPS, names.SUMMARY_NAME, namespace=tenant)
    except Forbidden as error:
        raise Forbidden(
            error.status, error.reason, f'you are no member of a tenant "{tenant}"; ask its owner'
        ) from None
    except NotFound:
        found = None
    if found is None or not label(found, names.MANAGED_LABEL):
        raise Refused(f'tenant "{tenant}" has no summary for its members; ask an admin to run `platformkit install`')
    return parse_summary(found)


async def read_settings(client: Client, namespace: str) -> tuple[Tenant, Platform, list[str]]:
    """The Tenant that has this namespace, the Platform, and all of the tenant's namespaces."""
    quota = await client.find(QUOTAS, names.OBJECT_NAME, namespace=namespace)
    if not (name := quota and label(quota, names.TENANT_LABEL)):
        raise Refused(f'namespace "{namespace}" belongs to no tenant; `platformkit namespace list` shows those that do')
    with contextlib.suppress(Forbidden):
        tenant = decode(Tenant, await stored_tenant(client, name))
        observed = (await observe(client, [name]))[name]
        tenant = with_approvals(tenant, observed.budget_requests, datetime.now(UTC))
        return tenant, await load_platform(client), sorted(observed.namespaces)
    summary = await read_summary(client, name)
    return summary.tenant, summary.platform, summary.namespaces


async def observe_as_member(client: Client, tenant: str, namespaces: Iterable[str] = ()) -> ObservedTenant:
    """As much as the caller may read. A member cannot read namespaces, but the ledger on the home quota names them."""
    observed = ObservedTenant(tenant)
    known = list(namespaces)
    with contextlib.suppress(Forbidden) if known else contextlib.nullcontext():  # they may have no role at home
        for quota in await client.list(QUOTAS, namespace=tenant, labels=names.MANAGED_LABEL):
            observed.add(quota)
        observed.memberships = []
        for kind in TENANT_WRITTEN_KINDS:
            with contextlib.suppress(NotFound):  # a removal must work on an install of 0.1.0 too
                for obj in await client.list(kind, namespace=tenant, transform=trim_written):
                    observed.add_written(obj)

    async def read(name: str) -> None:
        observed.add({"kind": NAMESPACES.kind, "metadata": {"name": name}})
        with contextlib.suppress(Forbidden):  # it is closed to them, or its bindings are gone or not yet there
            for quota in await client.list(QUOTAS, namespace=name, labels=names.MANAGED_LABEL):
                observed.add(quota)
                if quota["metadata"]["name"] == names.OBJECT_NAME and "requests.cpu" not in quota["spec"]["hard"]:
                    observed.namespaces[name]["metadata"]["labels"] = {names.ENFORCEMENT_LABEL: "audit"}

    await each(read, observed.ledger or known)
    return observed


async def observe_tenant(client: Client, tenant: str) -> ObservedTenant:
    """With an admin's rights, or else with a member's."""
    with contextlib.suppress(Forbidden):
        return (await observe(client, [tenant]))[tenant]
    try:
        return await observe_as_member(client, tenant)
    except Forbidden:
        return await observe_as_member(client, tenant, (await read_summary(client, tenant)).namespaces)
