import re
from typing import get_args

import pytest

from platformkit.client import ApiError
from platformkit.model import Kind
from platformkit.model.kinds import GATEWAYS, HTTP_ROUTES
from tenancy.api.allow import Lift
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.guards.host_probes import host_probes
from tenancy.guards.probes import probes, send
from tenancy.guards.table import GUARDS

STRICT = {
    "budget": {"gpus": {"large": 2, "small": 1}, "nodePorts": 2},
    "allow": {"registries": ["ghcr.io/acme"], "alwaysPull": True, "podSecurity": "baseline", "tokenHours": 1}
    | {"limits": {"default": {"cpu": 1, "memory": "1Gi"}}},
}


async def answer(client, write, namespace):
    try:
        await send(client, write, namespace)
    except ApiError as error:
        return error.message
    return None


async def wrong_outcomes(client, fenced):
    wrong = {}
    for probe in probes(fenced.tenant, fenced.platform, fenced.name):
        sender = client if probe.role == "admin" else fenced.member(client)
        if failure := await answer(client if probe.control_as_admin else sender, probe.control, fenced.name):
            wrong[f"control of {probe.name}"] = failure
        refusal = await answer(sender, probe.attempt, fenced.name)
        if probe.name == "attributes-class" and refusal is None and not probe.lifted_by:
            # Before 1.34 the server drops the field.
            assert "volumeAttributesClassName" not in (await send(sender, probe.attempt, fenced.name))["spec"]
            continue
        if (refusal is not None) if probe.lifted_by else not re.search(probe.refusal, refusal or ""):
            wrong[probe.name] = refusal
    return wrong


@pytest.mark.parametrize(
    ("platform", "spec"), [({"base_domain": None}, {}), ({"gpu": {"taint": True}}, STRICT)], ids=["plain", "strict"]
)
async def test_every_probe_is_refused_for_its_reason_and_its_control_passes(client, tenant, platform, spec):
    assert await wrong_outcomes(client, await tenant(platform, **spec)) == {}


@pytest.mark.parametrize("kind", get_args(Lift))
async def test_a_lift_opens_its_own_kind_and_no_other(client, tenant, kind):
    fenced = await tenant(budget={"gpus": {"large": 1}}, allow={"lift": [kind], "podSecurity": "baseline"})
    assert any(p.lifted_by and p.guard == kind for p in probes(fenced.tenant, fenced.platform, fenced.name))
    assert await wrong_outcomes(client, fenced) == {}


async def test_blocking_drains_opens_nothing_else(client, tenant):
    fenced = await tenant(allow={"blockDrains": True})
    table = probes(fenced.tenant, fenced.platform, fenced.name)
    assert [probe.name for probe in table if probe.lifted_by] == ["no-drain", "no-disruption"]
    assert await wrong_outcomes(client, fenced) == {}


def test_every_guard_that_a_member_can_reach_has_a_probe_with_a_name_of_its_own():
    more = host_probes([HTTP_ROUTES, GATEWAYS, Kind("cert-manager.io/v1", "Certificate", "certificates")], "a.b", "c.d")
    tiers = [{"name": "small", "minGib": 0}, {"name": "large", "minGib": 24, "driver": "gpu.nvidia.com"}]
    spec = STRICT | {"allow": STRICT["allow"] | {"spareGpus": {"small": 1}}}
    platform = Platform.new("default", gpu={"tiers": tiers})
    table = probes(Tenant.new("acme", owners=["alice"], **spec), platform, "acme", more=more)
    assert len({probe.name for probe in table}) == len(table)
    unprobed = {guard.name for guard in GUARDS} - {probe.source for probe in table}
    # Pod Security gives the host guard's refusal on newer clusters; RBAC keeps members from the other three.
    assert unprobed == {"host", "namespaces", "suspension", "crds", "blank-roles"}
