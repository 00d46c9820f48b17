"""CRDs, conversion, and users' manifests."""

import json
from typing import Any

import pytest
import yaml

from platformkit.crd import definition, register
from platformkit.files.documents import read_documents
from platformkit.model.kinds import CRDS
from tests.crd.kinds import kind, manifest, model
from tests.doctor.backend import about, examine, finding, verdicts
from tests.support import proxy as faults
from tests.support.waiting import eventually


async def test_each_fault_of_a_crd_is_found_and_a_sound_one_is_not(client, group):
    def named(name, **options):
        return kind(model(), group=group, name=name, **options)

    await register(client, named("Sound", short_names=["taken"]))
    await client.create(definition(named("Clash", short_names=["taken"])))
    await register(client, named("Hidden", served=False))
    await register(client, named("Moved"))
    await register(client, named("Moved", version="v2"), named("Moved"))
    await register(client, doomed := named("Doomed"))
    held = doomed.new("held")
    held.metadata.finalizers = ["example.com/hold"]
    await client.apply(held)
    await client.delete(CRDS, f"doomeds.{group}")
    try:
        await client.wait(CRDS, f"clashes.{group}", lambda crd: crd["status"].get("conditions"))
        report = await examine(client, "crds")
    finally:
        await client.patch(doomed, "held", {"metadata": {"finalizers": None}})
    assert {each.subject.split()[1].split(".")[0]: (each.severity, each.code) for each in about(report, group)} == {
        "clashes": ("fault", "crd-not-established"),
        "hiddens": ("fault", "crd-not-served"),
        "moveds": ("warning", "crd-old-stored-version"),
        "doomeds": ("warning", "crd-terminating"),
    }
    assert '"taken" is already in use' in about(report, f"clashes.{group}")[0].cause
    assert f"crd migrate moveds.{group}" in about(report, f"moveds.{group}")[0].next_step


async def test_a_conversion_webhook_that_is_slow_or_down_is_found(client, group, backend):
    stored, other = kind(model(), group=group), kind(model(), group=group, version="v2")
    hook = {"conversionReviewVersions": ["v1"], "clientConfig": backend.config()}
    await register(client, stored, other, conversion={"strategy": "Webhook", "webhook": hook})
    try:
        assert verdicts(await examine(client, "conversion"), group) == {("skipped", "webhook-not-called")}
        await client.apply(stored.new("a"))

        async def is_sound():
            return not about(await examine(client, "conversion"), group)

        await eventually(is_sound)
        backend.delay = 1.3
        await finding(client, "conversion", group, "webhook-slow")
        backend.delay, backend.status = 0, 500
        assert "cannot be read as v2" in (await finding(client, "conversion", group, "webhook-unreachable")).cause
    finally:
        await register(client, stored, other, conversion={"strategy": "None"})


async def check(client, tmp_path, *objects):
    (file := tmp_path / "objects.yaml").write_text(yaml.safe_dump_all(objects, sort_keys=False))
    return (await examine(client, "manifests", documents=read_documents([file]))).findings


async def test_no_matches_for_kind_is_told_apart_by_cause(client, group, tmp_path):
    await register(client, kind(model(), group=group))
    await register(client, kind(model(), group=group, name="Hidden", served=False))
    cases = [
        (f"{group}/v9", "Thing", f"write apiVersion: {group}/v1"),
        (f"{group}/v1", "things", "write kind: Thing"),
        (f"{group}/v1", "Hidden", "set served: true"),
        (f"{group}/v1", "Later", "apply the CRD first"),
        ("extensions/v1beta1", "Ingress", "served in networking.k8s.io/v1"),
        ("absent.example.com/v1", "Nothing", "install the operator"),
    ]
    objects = [{"apiVersion": version, "kind": name, "metadata": {"name": "a"}} for version, name, _ in cases]
    findings = await check(client, tmp_path, *objects, definition(kind(model(), group=group, name="Later")))
    assert [each.code for each in findings] == ["no-match"] * len(cases)
    for each, (_, _, words) in zip(findings, cases, strict=True):
        assert words in f"{each.cause} {each.next_step}"


async def test_the_fields_named_as_pruned_are_those_that_the_server_drops(client, group, sandbox, tmp_path):
    cls = kind(model(ports=list[model(name=str)], free=dict[str, Any], by=dict[str, model(n=(int, 0))]), group=group)
    await register(client, cls)
    obj = manifest(cls, "a", {"ports": [{"name": "a", "nmae": "b"}], "free": {"x": {"y": 1}}, "by": {"k": {"m": 1}}})
    obj["metadata"]["lables"] = {}

    async def published():
        findings = await check(client, tmp_path, obj)
        return findings[0].code != "no-schema" and findings

    findings = await eventually(published)
    warned = sandbox.kubectl("apply", "--dry-run=server", "--validate=warn", "-f", "-", input=json.dumps(obj)).stderr
    fields = [each.cause.split(";")[0].split()[-1] for each in findings]
    assert set(fields) == set(warned.split('"')[1::2]) == {"metadata.lables", "spec.ports[0].nmae", "spec.by.k.m"}
    assert (findings[1].subject.endswith("objects.yaml:10"), findings[1].next_step) == (True, "did you mean name?")


@pytest.mark.parametrize("name", ["namespace/default", "clusterrole/admin", "service/kubernetes"])
async def test_an_export_has_no_finding(client, sandbox, tmp_path, name):
    exported = sandbox.kubectl("get", name, "--show-managed-fields", "-o", "json").stdout
    assert await check(client, tmp_path, json.loads(exported)) == []


def test_the_command_exits_1_on_a_fault_and_2_if_it_may_check_nothing(cli):
    text = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n  replica: 2\n"
    printed = cli("doctor", "manifests", "-f", "-", input=text, code=1).stdout
    assert "FAULT <stdin>:5 [field-pruned]" in printed
    assert "did you mean replicas?" in printed
    report = json.loads(cli("doctor", "--as", "nobody", "-o", "json", code=2).stdout)
    assert {check["status"] for check in report["checks"]} == {"skipped"}


async def test_what_could_not_be_looked_at_is_never_shown_as_sound(proxy, proxied, tmp_path):
    proxy.inject(faults.status(404), lambda seen: seen.path.startswith("/openapi"))
    findings = await check(proxied, tmp_path, {"apiVersion": "v1", "kind": "ConfigMap", "dta": {}})
    assert [(each.severity, each.code) for each in findings] == [("skipped", "no-schema")]
    proxy.inject(faults.status(400), lambda seen: seen.path.endswith("/customresourcedefinitions"))
    report = await examine(proxied, "crds", "counts")
    assert (verdicts(report, "crds"), report.conclusive) == ({("skipped", "check-failed")}, False)
