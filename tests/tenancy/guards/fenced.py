"""Tenants made straight from their rendering, each with a Platform of its own, which leaves the shared one alone."""

import asyncio
import contextlib
import re
from dataclasses import dataclass

import pytest

from platformkit import Client
from platformkit.client import ApiError, Forbidden
from platformkit.model.kinds import NAMESPACES, QUOTAS
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.guards.samples import with_metadata
from tenancy.guards.table import BY_NAME
from tenancy.installation.install import ensure_installed
from tenancy.planning.manifests import render
from tenancy.reconcile import guard_readiness
from tenancy.reconcile.observe import objects_with_addresses
from tenancy.reconcile.readiness import quota_enforced
from tests.support.waiting import eventually, unique

PLATFORM = {"base_domain": "apps.example.com", "trusted_namespaces": ["monitoring"]}


@dataclass
class Fenced:
    tenant: Tenant
    platform: Platform

    @property
    def name(self):
        return self.tenant.name

    def member(self, client, role="owner"):
        return client.impersonate(f"{self.name}-{role}")

    def place(self, obj, name=None):
        return with_metadata(obj, namespace=self.name, **({"name": name} if name else {}))

    async def tries(self, client, obj):
        return await client.create(self.place(obj), dry_run=True)


async def make(client, platform=None, name=None, **spec):
    """Its pods are filled in only if it says `allow.fillIn`."""
    name = name or unique("guarded")
    members = {f"{role}s": [f"{name}-{role}"] for role in ("owner", "developer", "viewer")}
    fenced = Fenced(Tenant.new(name, **members, **spec), Platform.new("default", **PLATFORM | (platform or {})))
    if fenced.tenant.spec.allow.fill_in is not None:
        fenced.platform = fenced.platform.with_addresses(await objects_with_addresses(client))
    for obj in render(fenced.tenant, fenced.platform):
        written = await client.apply(obj)
        if obj["kind"] == QUOTAS.kind:
            await quota_enforced(client, written, 120)
    await client.wait("serviceaccounts", "default", bool, namespace=name)
    await eventually(lambda: passes(fenced.member(client, "viewer").list("pods", namespace=name)))
    return fenced


async def remove(client, fenced):
    await client.delete(NAMESPACES, fenced.name)
    for pod in await client.list("pods", namespace=fenced.name):  # no kubelet ends a pod that has a node
        await client.delete("pods", pod["metadata"]["name"], namespace=fenced.name, grace_seconds=0)


async def install(client):
    await ensure_installed(client)
    await guard_readiness.await_refusals(client)


def as_admin(sandbox, work):
    async def run():
        async with Client.connect(sandbox.kubeconfig) as client:
            return await work(client)

    return asyncio.run(run())


def shared(platform=None, **spec):
    """A fixture: one tenant for a whole module."""

    @pytest.fixture(scope="module")
    def fixture(sandbox, installed):
        fenced = as_admin(sandbox, lambda client: make(client, platform, **spec))
        yield fenced
        as_admin(sandbox, lambda client: remove(client, fenced))

    return fixture


async def passes(request):
    try:
        await request
    except Forbidden:
        return False
    return True


@contextlib.contextmanager
def refused(guards, words=""):
    """By this guard, or one of `a|b`, and by a rule of it rather than by an error in its CEL."""
    with pytest.raises(ApiError) as caught:
        yield caught
    by = (
        f"'{guard.policy_name}'.*denied request: {re.escape(guard.mark)}"
        for guard in map(BY_NAME.get, guards.split("|"))
    )
    assert re.search(f"({'|'.join(by)}).*{words}", caught.value.message), caught.value.message
    assert caught.value.status == 403, caught.value.message
