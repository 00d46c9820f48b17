import asyncio

import pytest
import yaml

from platformkit import webservice
from platformkit.client import Forbidden
from platformkit.errors import Refused
from platformkit.model import Deployment, Service
from platformkit.webservice import WebService
from tests.support.proxy import status
from tests.support.waiting import eventually

HATCH = "platform.labhub.io/escape-hatch"
SIDECAR = {"spec": {"containers": [{"name": "logs", "image": "logs:1"}]}}


async def test_a_hatch_shows_as_a_label_and_a_condition_for_as_long_as_it_is_used(team, controllers, cli):
    await team.deploy(podOverrides=SIDECAR)
    await team.deploy("plain")
    shown = await team.wait(WebService, lambda service: service.status.condition("EscapeHatch"))
    assert shown.status.condition("EscapeHatch").message == "podOverrides.spec.containers[sidecar]"
    assert shown.metadata.labels == {HATCH: "true"}
    assert [line.split() for line in cli("webservice", "hatches", "-n", team.name).stdout.splitlines()] == [
        ["NAMESPACE", "NAME", "FIELDS"],
        [team.name, "shop", "podOverrides.spec.containers[sidecar]"],
        [],
        ["FIELD", "TENANTS"],
        ["podOverrides.spec.containers[sidecar]", "1"],
    ]

    await team.edit(podOverrides=None)
    await team.wait(
        WebService, lambda service: not (service.metadata.labels or service.status.condition("EscapeHatch"))
    )
    assert len((await team.find(Deployment)).spec.template.spec.containers) == 1


async def test_one_unreadable_web_service_does_not_spoil_the_report(team):
    odd = (await team.deploy(podOverrides=SIDECAR)).to_manifest() | {
        "metadata": {"name": "odd", "namespace": team.name}
    }
    odd["spec"]["port"] = 8080.0000000001  # an integer to the API server, and not to us
    await team.client.create(odd)
    uses = (await webservice.hatches(team.client, team.name)).uses
    assert {use.name: use.fields for use in uses} == {
        "odd": ("(unreadable)",),
        "shop": ("podOverrides.spec.containers[sidecar]",),
    }


async def test_an_eject_that_cannot_go_through_changes_nothing(client, new_team, controllers):
    team = await new_team(viewers=["carol"])
    await team.deploy()
    await team.deploy("stalled", gpu={"tier": "huge"})
    await team.wait(Service)
    with pytest.raises(Forbidden):
        await webservice.eject(client.impersonate("carol"), "shop", namespace=team.name)
    with pytest.raises(Refused, match="no Deployment to hand over"):
        await webservice.eject(team.client, "stalled", namespace=team.name)
    assert len(await webservice.eject(team.client, "shop", namespace=team.name, dry_run=True)) == 3
    assert (await team.find(Deployment)).metadata.owner_references[0].uid == (await team.find(WebService)).metadata.uid


async def test_eject_hands_everything_over_and_restarts_no_pod(sandbox, team, controllers, cli, tmp_path):
    await team.deploy(replicas=3, public=True, autoscaling={"maxReplicas": 5}, podOverrides=SIDECAR)
    await team.give_address()
    await team.start(pods := await team.pods(3))
    await team.says("Available")

    printed = (await asyncio.to_thread(cli, "webservice", "eject", "shop", "-n", team.name, "--as", "bob")).stdout
    objects = list(yaml.safe_load_all(printed))
    assert {obj["kind"] for obj in objects} == {
        "Deployment",
        "Service",
        "NetworkPolicy",
        "HorizontalPodAutoscaler",
        "Ingress",
    }
    assert "platformkit.io/controller" not in printed
    await eventually(lambda: team.lacks(WebService), timeout=120)
    for obj in objects:
        assert not (await team.find(await team.client.resolve(obj)))["metadata"].get("ownerReferences")

    (path := tmp_path / "shop.yaml").write_text(printed)
    sandbox.kubectl("--as=bob", "apply", "--server-side", "--dry-run=server", "-f", str(path))
    sandbox.kubectl("--as=bob", "apply", "-f", str(path))
    await team.wait(Deployment, lambda live: live.status.observed_generation == live.metadata.generation)
    now = await team.pods(3)
    assert {pod.metadata.uid for pod in now if not pod.metadata.deletion_timestamp} == {
        pod.metadata.uid for pod in pods
    }


async def test_an_ejected_service_takes_a_server_side_edit_with_no_conflict(team, controllers):
    await team.deploy()
    await team.wait(Service)
    deployment, _, _ = await webservice.eject(team.client, "shop", namespace=team.name)
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = "shop:2"
    applied = await team.client.apply(deployment, field_manager="kubectl")
    assert applied["spec"]["template"]["spec"]["containers"][0]["image"] == "shop:2"


async def test_an_interrupted_eject_is_not_undone_and_can_be_finished(team, controllers, proxy, proxied):
    await team.deploy()
    await team.wait(Service)
    before = await team.find(Deployment)
    proxy.inject(status(403), when=lambda seen: seen.is_write and "/services/" in seen.path)
    with pytest.raises(Forbidden):
        await webservice.eject(proxied, "shop", namespace=team.name)
    await team.says("NameTaken")
    assert len(await webservice.eject(proxied, "shop", namespace=team.name)) == 3
    after = await team.find(Deployment)
    assert (after.metadata.uid, after.metadata.owner_references) == (before.metadata.uid, [])
    assert not (await team.find(Service)).metadata.owner_references
