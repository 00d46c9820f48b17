"""Kubernetes' own kinds in the Platform's `kinds`."""

import pytest

from platformkit.client import ApiError, Forbidden
from platformkit.errors import InputError
from tenancy import Platform
from tenancy.guards.samples import manifest
from tenancy.installation.install import KINDS_ROLES, from_settings
from tests.support.waiting import eventually
from tests.tenancy.guards.fenced import passes, refused

UNSAFE = [
    *(("", name) for name in ("resourcequotas", "limitranges", "bindings", "namespaces", "secrets", "daemonsets")),
    ("rbac.authorization.k8s.io", "rolebindings"),
    ("platformkit.io", "memberships"),
    ("storage.k8s.io", "csistoragecapacities"),
]


def rules_for(platform):
    return next(obj["rules"] for obj in from_settings(platform) if obj["metadata"]["name"] == KINDS_ROLES[0])


async def test_built_in_kinds_are_given_counted_and_still_guarded(client, tenant):
    kinds = [{"group": "", "resource": "endpoints", "count": 1}, {"group": "apps", "resource": "daemonsets"}]
    assert await client.patch(Platform, "default", {"spec": {"kinds": kinds}}, dry_run=True)
    fenced = await tenant({"kinds": kinds})
    rbac = "rbac.authorization.k8s.io"
    await client.create(fenced.place(manifest(f"{rbac}/v1", "Role", rules=rules_for(fenced.platform)), "kinds"))
    subjects = [{"kind": "User", "name": f"{fenced.name}-owner"}]
    role = {"kind": "Role", "name": "kinds"}
    await client.create(fenced.place(manifest(f"{rbac}/v1", "RoleBinding", roleRef=role, subjects=subjects)))
    owner = fenced.member(client)
    lock = manifest("v1", "Endpoints")
    await eventually(lambda: passes(fenced.tries(owner, lock)))
    with refused("endpoints"):
        await fenced.tries(owner, lock | {"subsets": [{"addresses": [{"ip": "192.0.2.1"}]}]})
    await owner.create(fenced.place(lock, "lock"))
    with pytest.raises(Forbidden, match=r"exceeded quota.*count/endpoints"):
        await fenced.tries(owner, lock)
    quota = await client.get("resourcequotas", "platformkit", namespace=fenced.name)
    assert quota["status"]["used"]["count/daemonsets.apps"] == "0"


async def test_the_server_refuses_a_kind_that_would_undo_a_guard(client, installed):
    for group, resource in UNSAFE:
        patch = {"spec": {"kinds": [{"group": group, "resource": resource}]}}
        with pytest.raises(ApiError, match="would undo a guard"):
            await client.patch(Platform.resource_kind, "default", patch, dry_run=True)


def test_such_a_kind_is_never_given_even_if_an_earlier_release_stored_it():
    with pytest.raises(InputError, match="would undo a guard"):
        Platform.new("default", kinds=[{"group": "", "resource": "resourcequotas"}])
    stored = Platform.new("default", kinds=[{"group": "rbac.authorization.k8s.io", "resource": "rolebindings"}])
    assert rules_for(stored) == []
