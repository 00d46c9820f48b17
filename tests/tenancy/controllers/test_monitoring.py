"""The alerts under promtool and the dashboard on a real Prometheus, both fed by a real controller."""

import asyncio
import json
import math
import os
import re
import shutil
import socket
import subprocess
import sysconfig
import time
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

import tenancy
from charts.generate import CHART
from platformkit import distribution
from platformkit.doctor import diagnose
from platformkit.model import ConfigMap, Namespace, Pod
from platformkit.model.kinds import QUOTAS
from platformkit.runtime import Settings
from platformkit.sandbox.binaries import DEFAULT_KUBERNETES
from tenancy import Membership, Subnamespace, Tenant
from tenancy.api import gauges, names
from tenancy.controllers.metrics import FAMILIES, TenantGauges
from tenancy.operations.verify_record import record_verify
from tenancy.planning.observed import ObservedTenant
from tenancy.reconcile.guard_readiness import untested_note
from tenancy.verification import Finding, Outcome, Report
from tenancy.views.prometheus import Prometheus
from tests.support import proxy as faults
from tests.support.commands import ROOT
from tests.support.controller import controller, ready, scraper_token
from tests.support.controller import scrape as scrape_by_https
from tests.support.helm import rendered
from tests.support.logins import service_account
from tests.support.prometheus import running_prometheus
from tests.support.tenants import binding, new_tenant, pod
from tests.support.waiting import eventually, unique
from tests.tenancy.guards.fenced import as_admin

ALERTS = CHART / "files/alerts.yaml"
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())
ELECTED = {"leader_elect": True, "lease_namespace": names.SYSTEM_NAMESPACE, "lease_seconds": 120}


@pytest.fixture(scope="module")
def sandbox(installed_sandbox):
    return installed_sandbox


def scrape(running):
    """Each series' value, by its name and labels."""
    samples = (sample for family in text_string_to_metric_families(running.metrics()) for sample in family.samples)
    return {(sample.name, frozenset(sample.labels.items())): sample.value for sample in samples}


def total(scraped, metric, **labels):
    return sum(value for (name, has), value in scraped.items() if name == metric and has >= set(labels.items()))


def spelled(name, labels):
    return name + "{" + ",".join(f"{key}={json.dumps(value)}" for key, value in dict(labels).items()) + "}"


def history(*phases, job="platformkit-metrics"):
    """promtool's input. A phase is minutes and two scrapes: each minute, counters grow as they did between those."""
    series = []
    for key in {key for _, _, last in phases for key in last if any(key[0] in rule["expr"] for rule in RULES)}:
        name, labels = key
        values = []
        count = 0
        for minutes, first, last in phases:
            for _ in range(minutes):
                if key not in last:
                    values.append("_" if values[-1:] in ([], ["_"], ["stale"]) else "stale")
                elif name.endswith("_total"):
                    count += last[key] - first.get(key, 0)
                    values.append(count)
                else:  # promtool's clock starts at 0
                    values.append(last[key] - time.time() * name.endswith("_timestamp_seconds"))
        target = dict(labels) | {"job": job, "instance": "one"}
        series.append({"series": spelled(name, target), "values": " ".join(map(str, values))})
    return series


def case(series, firing):
    """`firing` gives, by minute, all alerts that fire, each with its tenant if it has one."""
    checks = []
    for minute, alerts in firing.items():
        labels = (zip(("alertname", "tenant"), f"Platformkit{alert}".split(), strict=False) for alert in alerts)
        samples = [{"labels": spelled("", each), "value": 1} for each in labels]
        query = 'group by (alertname, tenant) (ALERTS{alertstate="firing"})'
        checks.append({"expr": query, "eval_time": f"{minute}m", "exp_samples": samples})
    return {"interval": "1m", "input_series": series, "promql_expr_test": checks}


def promtool(*arguments):
    program = shutil.which("promtool", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    assert program, "promtool is missing; run: sh tests/node/install.sh .venv/bin"
    result = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


async def every_query_of_the_dashboard_has_data(url):
    [variable] = [one["query"] for one in DASHBOARD["templating"]["list"] if one["type"] == "query"]
    metric, label = re.fullmatch(r"label_values\((\w+\{.*)\}, (\w+)\)", variable).groups()
    queries = [f'{metric},{label}!=""}}', *(one["expr"] for panel in DASHBOARD["panels"] for one in panel["targets"])]
    async with Prometheus.connect(url) as prometheus:

        async def has_data():
            found = await prometheus.at(query.replace("$tenant", ".+").replace("$__rate_interval", "1m"), time.time())
            return found and all(math.isfinite(value) for _, value in found)

        for query in queries:
            try:
                await eventually(has_data, 30)
            except Exception as error:
                error.add_note(query)
                raise


@pytest.fixture
def monitored(sandbox, tmp_path):
    """An address for /metrics, and the URL of a Prometheus that scrapes it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with running_prometheus(tmp_path, address, as_admin(sandbox, scraper_token)) as url:
        yield address, url


async def test_each_trouble_fires_its_alert_and_shows_on_the_dashboard(client, proxy, proxied, monitored, tmp_path):
    async def until(metric, is_there=True, **labels):
        await eventually(lambda: bool(total(scrape(running), metric, **labels)) == is_there)
        return scrape(running)

    async def verified(outcome):
        await record_verify(client, Report.of(["full"], [Finding("install", outcome, "as the test says")]))
        return await until("platformkit_verify_outcome", outcome=outcome.value)

    async def touch(tenant):
        """Brings a pass, with no wait for its backoff."""
        patch = {"metadata": {"annotations": {"touched": str(time.time())}}}
        await client.patch(QUOTAS, names.OBJECT_NAME, patch, namespace=tenant)

    def errors():
        return total(scrape(running), "controller_runtime_reconcile_errors_total", controller="access")

    address, url = monitored
    schedule = ConfigMap.new(names.VERIFY_SCHEDULE, namespace=names.SYSTEM_NAMESPACE).to_manifest()
    schedule["metadata"]["labels"] = {names.VERIFY_LABEL: "schedule"}
    await client.create(schedule | {"data": {"maxAgeSeconds": "7200"}})
    await client.create(Namespace.new("taken"))
    async with controller(proxied, settings=Settings(metrics_address=address, **ELECTED)) as running:
        for name in ("full", "stuck", "gone"):
            budget = {"cpu": 4, "gpus": {"small": 1}}
            await client.create(Tenant.new(name, owners=["alice", "leaver"], budget=budget))
        for name in ("full", "stuck", "gone"):
            await client.wait(Tenant, name, ready)
        soon = datetime.now(UTC) + timedelta(seconds=2)
        await client.create(Membership.new("guest", namespace="full", subject="guest", role="viewer", expires=soon))
        preview = Subnamespace.new("preview", namespace="full", budget={"cpu": "100m"}, expires=soon + timedelta(1))
        await tenancy.create_namespace(client, preview)
        async with controller(client, settings=Settings(**ELECTED)) as second:
            standby = scrape(second)
        await eventually(lambda: datetime.now(UTC) > soon)
        await client.wait(Membership, "guest", lambda guest: not guest.status.ready, namespace="full")
        await until("platformkit_tenant_overdue", False)
        unknown = await verified(Outcome.UNKNOWN)
        await verified(Outcome.HOLDS)
        for name in ("full", "stuck", "gone"):
            await until("platformkit_tenant_state", tenant=name, state="Ready")
        healthy = scrape(running)

        # Kubernetes itself deletes our bindings with their Tenant, so only one of the team's keeps that removal stuck.
        await client.create(binding("shared", "gone", "viewer", "guest"))
        refused = re.compile("/namespaces/(stuck|gone)/rolebindings")
        proxy.inject(faults.status(403), lambda seen: seen.is_write and refused.search(seen.path), times=None)
        await client.patch(Tenant, "stuck", {"spec": {"owners": ["alice"]}})
        await client.delete(Tenant, "gone")
        await client.create(Tenant.new("taken", owners=["alice"]))
        await client.create(pod("large", "full", cpu="3700m"))
        await client.patch(Subnamespace, "preview", {"spec": {"expires": "2020-01-01T00:00:00Z"}}, namespace="full")
        await until("platformkit_tenant_state", tenant="stuck", reason="RemovalBlocked")
        await until("platformkit_tenant_state", False, tenant="gone")
        await until("platformkit_tenant_state", tenant="taken", state="Stalled", reason="Refused")
        await until("platformkit_tenant_used", tenant="full", resource="cpu")
        await until("platformkit_tenant_overdue", tenant="full")
        await until("platformkit_tenant_state", tenant="full", state="Ready")
        await verified(Outcome.BREACHED)
        await every_query_of_the_dashboard_has_data(url)
        before = scrape(running)
        enough = errors() + 5
        while errors() < enough:
            await touch("stuck")
        troubled = scrape(running)

        proxy.heal()
        for name in ("stuck", "gone"):
            await touch(name)
        await client.delete(Tenant, "taken")
        await client.delete(Pod, "large", namespace="full")
        await client.patch(Subnamespace, "preview", {"spec": {"expires": None}}, namespace="full")
        await verified(Outcome.HOLDS)
        await until("platformkit_tenant_used", False, tenant="full", resource="cpu")
        await until("platformkit_tenant_overdue", False)
        await until("platformkit_tenant_removal_pending", False)
        await until("platformkit_tenant_state", False, state="Stalled")
        mended = await until("platformkit_tenant_state", False, state="Reconciling")

    at_once = ["IsolationBreached"]
    urgent = [*at_once, "RemovalStuck stuck", "RemovalStuck gone"]
    lasting = [*urgent, "TenantStalled taken", "Overdue full", "ReconcileErrors"]
    journey = history((10, {}, healthy), (70, before, troubled), (20, mended, mended))
    theirs = [{key: value for key, value in one.items() if "_runtime_" in key[0]} for one in (before, troubled)]
    cases = [
        case(journey, {9: [], 12: at_once, 20: urgent, 45: lasting, 75: [*lasting, "BudgetNearlyUsed full"], 95: []}),
        case(history((140, healthy, healthy)), {110: [], 135: ["VerifyNotRun"]}),
        case(history((2, unknown, unknown)), {1: ["IsolationNotProved"]}),
        case(history((10, standby, standby)), {3: [], 8: ["ControllerDown"]}),
        case(history((5, healthy, healthy), (10, {}, {})), {8: [], 12: ["ControllerDown"]}),
        case([*history((40, healthy, healthy)), *history((40, *theirs), job="another-operator")], {39: []}),
    ]
    assert all(f'"{rule["alert"]}"' in str(cases) for rule in RULES)
    (tmp_path / "cases.yaml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": cases}))
    promtool("test", "rules", tmp_path / "cases.yaml")


async def test_a_newer_kubernetes_is_served_and_install_and_doctor_each_say_so_once(proxy, proxied):
    async def newer(proxy, request, seen):
        return web.json_response({"gitVersion": "v1.99.2-eks-4096722"})

    proxy.inject(newer, lambda seen: seen.path == "/version", times=None)
    [note] = (await distribution.install(proxied)).installed.warnings
    assert f"runs Kubernetes 1.99, and this release was tested up to {DEFAULT_KUBERNETES}" in note
    findings = (await diagnose(proxied, checks=["install"])).findings
    assert [(one.severity, one.code) for one in findings if "1.99" in one.cause] == [("warning", "install-untested")]
    assert not (await tenancy.provision(proxied, Tenant.new("newer", owners=["alice"]))).warnings
    assert untested_note(f"v{DEFAULT_KUBERNETES}.99") is untested_note("") is None


def test_every_alert_and_gauge_is_in_the_manual():
    entries = re.findall(r"^### (Platformkit\w+)$", (ROOT / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    assert entries == [rule["alert"] for rule in RULES]
    page = (ROOT / "docs/monitoring.md").read_text()
    listed = re.findall(r"^\| \[(\w+)\]\S+ \| (\w+) ", page, re.MULTILINE)
    assert listed == [(rule["alert"], rule["labels"]["severity"]) for rule in RULES]
    rows = re.findall(r"^\| `(platformkit_\w+)` \| (.*?) \|", page, re.MULTILINE)
    assert {name: set(re.findall(r"\w+", labels)) for name, labels in rows} == {
        name: set(labels) for name, (_, labels) in FAMILIES.items()
    }


def test_the_manuals_values_give_the_dashboard_to_grafanas_sidecar():
    values = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/monitoring.md").read_text(), re.DOTALL)[1])
    [found] = [obj for obj in rendered(values) if obj["metadata"].get("labels", {}).get("grafana_dashboard") == "1"]
    assert json.loads(found["data"]["platformkit.json"]) == DASHBOARD


def test_a_label_stays_text_in_a_scrape():
    odd = 'a"} 1\nup{b="\\n ü'
    gauges = TenantGauges()
    gauges.record_usage({"metadata": {"name": "acme", "labels": {"note": odd}}}, {}, ObservedTenant("acme"))
    [family] = [family for family in gauges.collect() if family.name == "platformkit_tenant_label"]
    assert [sample.labels for sample in family.samples] == [{"tenant": "acme", "key": "note", "value": odd}]


async def test_metrics_go_only_to_a_scraper_that_the_api_server_authorizes(client):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    tokens = [None, "made-up", (await service_account(client))[1], await scraper_token(client)]
    async with controller(client, settings=Settings(metrics_address=address)):
        replies = [await asyncio.to_thread(scrape_by_https, address, token) for token in tokens]
    assert [(code, "# TYPE" in text) for code, text in replies] == [
        (401, False),
        (401, False),
        (403, False),
        (200, True),
    ]


def test_a_gauge_from_a_tenants_pod_neither_fires_nor_silences_an_alert(tmp_path):
    forged = ['leader_election_master_status{name="platformkit",', 'platformkit_tenant_overdue{tenant="rival",']
    series = [{"series": f'{start}namespace="evil"}}', "values": "1x30"} for start in forged]
    tests = {"rule_files": [str(ALERTS)], "tests": [case(series, {25: ["ControllerDown"]})]}
    (tmp_path / "tests.yaml").write_text(json.dumps(tests))
    promtool("test", "rules", str(tmp_path / "tests.yaml"))


async def test_the_gauges_count_what_a_namespace_in_audit_mode_uses(client):
    name = unique("audited")
    await client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    await new_tenant(client, namespaces=[{"name": name, "adopt": True, "enforcement": "audit", "budget": {"cpu": 1}}])
    await client.create(pod("busy", name, cpu=2))
    async with controller(client) as running:
        series = {gauges.NAMESPACE_LABEL: name, "resource": "cpu"}
        await eventually(lambda: total(scrape(running), gauges.NAMESPACE_USED, **series) == 2)
