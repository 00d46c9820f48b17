"""Reports from a real Prometheus. Its history is what the controller's own collector gives."""

import csv
import json
import socket
from collections import defaultdict
from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from platformkit import InputError, PlatformkitError
from tenancy import Slice, Tenant
from tenancy.controllers.metrics import TenantGauges
from tenancy.planning.observed import ObservedTenant
from tenancy.views.prometheus import Prometheus
from tenancy.views.span import Period, Span
from tenancy.views.spreadsheet import to_csv
from tenancy.views.usage import read_usage
from tests.support.commands import run_cli
from tests.support.prometheus import running_prometheus, write

NOW = datetime(2025, 6, 15, 12, 7, tzinfo=UTC)
MARCH = int(datetime(2025, 3, 1, tzinfo=UTC).timestamp())
HOUR = 3600
ODD = 'a"} or vector(1) # \\ ü'


def tenant(name, cpu, namespaces, labels=None, **spec):
    """What the controller records. `namespaces` gives each one's slice and use, in cores."""
    manifest = Tenant.new(name, owners=["alice"], **spec).to_manifest()
    manifest["metadata"]["labels"] = labels or {}
    observed = ObservedTenant(name)
    for namespace, (hard, used) in namespaces.items():
        observed.add({"kind": "Namespace", "metadata": {"name": namespace}})
        quota = {"kind": "ResourceQuota", "metadata": {"name": "platformkit", "namespace": namespace}}
        observed.add(quota | {"spec": {"hard": {"requests.cpu": hard}}, "status": {"used": {"requests.cpu": used}}})
    return manifest, Slice(cpu=cpu, memory="2Gi").amounts(), observed


def acme(centre):
    split = {"acme": (3, 1), "acme--dev": (1, "500m")}
    return tenant("acme", 4, split, namespaceMetadata={"labels": {"example.com/cost-centre": centre}})


BRIEF = tenant("brief", 10, {"brief": (10, 10)}, {"example.com/cost-centre": "0042"})
PLAIN = tenant("plain", 1, {"plain": (1, 0)})


def borrower():
    manifest, budget, observed = tenant("ml", 1, {"ml": (1, 0)})
    for name, hard, used in (("platformkit-gpu-large", 4, 1), ("platformkit-spare-gpu-large", 8, 2)):
        quota = {"kind": "ResourceQuota", "metadata": {"name": name, "namespace": "ml"}}
        key = "requests.nvidia.com/gpu"
        observed.add(quota | {"spec": {"hard": {key: hard}}, "status": {"used": {key: used}}})
    return manifest, budget | {"gpus.large": 4}, observed


def history():
    series = defaultdict(list)

    def scraped(cluster, replica, start, end, *tenants, every=60, **scrape):
        gauges = TenantGauges()
        for each in tenants:
            gauges.record_usage(*each)
        times = range(MARCH + int(start * HOUR), MARCH + int(end * HOUR), every)
        for sample in (sample for family in gauges.collect() for sample in family.samples):
            target = {"__name__": sample.name, "cluster": cluster, "pod": replica, "namespace": "platformkit-system"}
            target = {key: value for key, value in (target | scrape).items() if value}
            series[frozenset((sample.labels | target).items())] += [(time, sample.value) for time in times]

    # Ten hours of March 1. Two replicas overlap in the third, brief is deleted, and the seventh is lost.
    scraped("prod", "one", -1, 0, acme("0042"))
    scraped("prod", "one", 0, 3, acme("0042"), BRIEF, PLAIN)
    scraped("prod", "two", 2, 4, acme("0042"), BRIEF, PLAIN)
    scraped("prod", "two", 4, 6, acme("cc-7"), PLAIN)
    scraped("prod", "two", 7, 10, acme("cc-7"), PLAIN)
    # Tenants' pods export our gauges, under each way of scraping.
    forged = tenant("plain", 1000, {"plain": (1000, 1000)})
    scraped("prod", "evil", 0, 10, forged, namespace="evil")
    scraped("prod", "evil", 0, 10, forged, namespace=None, kubernetes_namespace="evil")
    for cluster, job in (("static", "platformkit-metrics"), ("unclear", "controller")):
        scraped(cluster, "one", 0, 10, PLAIN, namespace=None, job=job)
        scraped(cluster, "evil", 0, 10, forged, namespace=None, job="apps")
    scraped("claimed", "one", 0, 10, PLAIN, job="platformkit-metrics")
    scraped("claimed", "evil", 0, 10, forged, job="apps")
    series[frozenset({"__name__": "up", "cluster": "claimed", "job": "apps"}.items())] = [(MARCH + HOUR, 1)]
    scraped(ODD, "one", 0, 2, tenant("acme", 100, {}))
    scraped("old", "one", 0, 45 * 24, tenant("steady", 2, {}), every=300)
    scraped("gpus", "one", 0, 10, borrower())
    scraped("rare", "one", 0, 10, PLAIN, every=900)
    return [(dict(labels), samples) for labels, samples in series.items()]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with running_prometheus(tmp_path_factory.mktemp("prometheus")) as address:
        write(address, history())
        yield address


async def report(url, by="tenant", start="2025-03-01", end="2025-03-01T10:00", cluster="prod", step=5, **options):
    async with Prometheus.connect(url) as prometheus:
        span = Span.of(None, start, end, step, NOW)
        return await read_usage(prometheus, span, by, match={"cluster": cluster}, **options)


def hours(found, resource="cpu"):
    rows = [row for row in [row.model_dump(exclude_none=True) for row in found.rows] if row["resource"] == resource]
    return {row[found.columns[-1]]: (row["budgeted"], row["requested"], row["reportedHours"]) for row in rows}


async def test_a_failover_counts_once_a_gap_not_at_all_and_a_deleted_tenant_while_it_lived(url):
    found = await report(url)
    assert hours(found) == {"acme": (36, 13.5, 9), "brief": (40, 40, 4), "plain": (9, 0, 9)}
    assert hours(found, "memory")["acme"] == (18, 0, 9)
    assert found.model_dump(mode="json")["gaps"] == [
        {"from": "2025-03-01T06:00:00Z", "to": "2025-03-01T07:00:00Z", "hours": 1}
    ]
    assert found.warnings == []


async def test_spare_gpus_are_counted_apart_and_a_budgets_idle_hours_are_given(url):
    rows = {row.resource: (row.budgeted, row.requested, row.idle) for row in (await report(url, cluster="gpus")).rows}
    assert (rows["gpus.large"], rows["spareGpus.large"]) == ((40, 10, 30), (80, 20, None))


async def test_namespaces_add_up_to_their_tenant(url):
    assert hours(await report(url, "namespace", tenant="acme")) == {"acme": (27, 9, 9), "acme--dev": (9, 4.5, 9)}


async def test_a_label_counts_as_it_was_at_the_time(url):
    found = await report(url, "label:example.com/cost-centre")
    assert hours(found) == {"": (9, 0, 9), "0042": (56, 46, 4), "cc-7": (20, 7.5, 5)}
    misspelt = await report(url, "label:cost-center")
    assert hours(misspelt) == {"": (85, 53.5, 9)} and "spelling" in misspelt.warnings[0]


async def test_a_step_in_which_a_label_changed_counts_once(url):
    async with Prometheus.connect(url) as prometheus:
        one_step = Span(MARCH + 3 * HOUR, MARCH + 6 * HOUR, 3 * HOUR)
        found = await read_usage(
            prometheus, one_step, "label:example.com/cost-centre", tenant="acme", match={"cluster": "prod"}
        )
    assert hours(found) == {"cc-7": (12, 4.5, 3)}


async def test_reports_that_meet_add_up_wherever_they_meet(url):
    before = await report(url, end="2025-03-01T03:33+01:00")
    after = await report(url, start="2025-03-01T02:33")
    assert (hours(before)["acme"][0], hours(after)["acme"][0]) == (10, 26)


async def test_a_span_of_more_than_11000_steps_is_counted_exactly(url):
    found = await report(url, start="2025-01-01", end="2026-01-01", cluster="old")
    assert hours(found) == {"steady": (2 * 45 * 24, 0, 45 * 24)}
    gaps = [(gap["from"], gap["to"]) for gap in found.model_dump(mode="json")["gaps"]]
    assert gaps == [("2025-01-01T00:00:00Z", "2025-03-01T00:00:00Z"), ("2025-04-15T00:00:00Z", "2025-06-15T12:05:00Z")]


async def test_samples_further_apart_than_a_step_leave_gaps_and_the_way_on(url):
    fine = await report(url, cluster="rare")
    assert hours(fine)["plain"][2] == 3.3333 and "longer step" in fine.warnings[0]
    assert hours(await report(url, cluster="rare", step=15))["plain"] == (10, 0, 10)


async def test_a_users_text_stays_text_in_a_query(url):
    assert hours(await report(url, cluster=ODD)) == {"acme": (200, 0, 2)}
    assert (await report(url, tenant=ODD)).rows == (await report(url, tenant=".*")).rows == []
    assert list(hours(await report(url, f"label:{ODD}"))) == [""]
    async with Prometheus.connect(url) as prometheus:
        with pytest.raises(InputError, match="not the name of a Prometheus label"):
            await read_usage(prometheus, Span(0, 300, 300), match={'a="b",c': "d"})


def test_the_command_prints_a_table_json_and_csv_and_states_the_gaps(url):
    def usage(*flags, **options):
        flags = ("--month", "2025-03", "--match", "cluster=prod", *flags)
        return run_cli("usage", *flags, env={"PLATFORMKIT_PROMETHEUS": url}, **options)

    table = usage()
    assert "acme cpu 36.00 13.50 core-hours 9h" in " ".join(table.stdout.split())
    assert "no data for 735h of 744h" in table.stderr and "2025-03-01T06:00:00Z to 2025-03-01T07:00:00Z" in table.stderr
    printed = usage("--by", "label:example.com/cost-centre", "-o", "csv").stdout
    rows = csv.DictReader(printed.splitlines(), quoting=csv.QUOTE_NONNUMERIC)
    cpu = [(row["label"], row["budgeted"], row["gapHours"]) for row in rows if row["resource"] == "cpu"]
    assert cpu == [("", 9, 735), ("'0042", 56, 735), ("cc-7", 20, 735)]
    report = json.loads(usage("--by", "namespace", "-o", "json").stdout)
    assert report.keys() >= {"from", "to", "hours", "stepSeconds", "by", "rows", "gapHours", "gaps", "warnings"}
    assert report["rows"][0].keys() >= {
        "tenant",
        "namespace",
        "resource",
        "unit",
        "budgeted",
        "requested",
        "reportedHours",
    }
    nothing = usage("--match", "job=other", "-o", "json", code=1)
    assert json.loads(nothing.stdout)["gapHours"] == 744 and "scrapes the controller" in nothing.stderr


async def test_a_wrong_address_gets_the_way_on_and_shows_no_password(url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address, words in (
            (f"http://me:hush@127.0.0.1:{closed.getsockname()[1]}", "cannot reach"),
            (f"{url}/graph".replace("//", "//me:hush@"), "without /graph"),
            ("me:hush@localhost:9090", "not a URL"),
            ("http://me:hush@localhost:port", "not a URL"),
        ):
            with pytest.raises(PlatformkitError, match=words) as caught:
                await report(address)
            assert "hush" not in str(caught.value)


async def test_a_login_reaches_a_proxy_in_front_of_prometheus():
    logins = []

    async def refuse(request):
        logins.append((request.path, request.headers["Authorization"]))
        return web.Response(status=401)

    runner = web.ServerRunner(web.Server(refuse))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    address = f"127.0.0.1:{runner.addresses[0][1]}/prom/"
    for url, token in ((f"http://{address}", "hush"), (f"http://a:b@{address}", None)):
        async with Prometheus.connect(url, token=token) as prometheus:
            with pytest.raises(PlatformkitError, match="refused the login"):
                await prometheus.at("up", 0)
    await runner.cleanup()
    assert logins == [("/prom/api/v1/query", "Bearer hush"), ("/prom/api/v1/query", "Basic YTpi")]


@pytest.mark.parametrize(
    ("month", "span"),
    [
        ("2024-12", ("2024-12-01T00:00:00Z", "2025-01-01T00:00:00Z", 744)),
        ("2024-02", ("2024-02-01T00:00:00Z", "2024-03-01T00:00:00Z", 696)),
        (None, ("2025-06-01T00:00:00Z", "2025-06-15T12:05:00Z", 348.0833)),
    ],
)
def test_a_month_is_whole_and_the_present_one_ends_now(month, span):
    assert tuple(Period.of(Span.of(month, None, None, 5, NOW)).model_dump().values()) == span


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (("2025-13", None, None, 5), "not a month"),
        (("", None, None, 5), "not a month"),
        (("2025-07", None, None, 5), "in the future"),
        (("2025-03", "2025-03-01", None, 5), "drop one"),
        ((None, None, "2025-03-01", 5), "needs a start"),
        ((None, "yesterday", None, 5), "not a time"),
        ((None, "2025-03-02", "2025-03-01", 5), "swap"),
        ((None, "2025-03-01", "2025-03-01", 5), "no whole step"),
        ((None, None, None, 7), "divide an hour"),
    ],
)
def test_a_bad_span_gets_the_way_on(given, words):
    with pytest.raises(InputError, match=words):
        Span.of(*given, NOW)


def test_no_spreadsheet_runs_or_respells_a_name():
    misread = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "007", "1e5", "1.10", "2025-03", "mar-1", "true", "9" * 16]
    plain = ["acme", "4711", "3d-print", "marketing-1", 'a,"b', "2025-03-01T00:00:00Z", ""]
    [row] = csv.reader([to_csv([[*misread, *plain, 1.5]])], quoting=csv.QUOTE_NONNUMERIC)
    assert row == [*(f"'{name}" for name in misread), *plain, 1.5]


async def test_of_several_jobs_that_record_no_namespace_only_ours_is_read_and_none_is_guessed(url):
    for cluster in ("static", "claimed"):
        found = await report(url, cluster=cluster)
        assert hours(found) == {"plain": (10, 0, 10)} and "'apps' are left out" in found.warnings[0]
    with pytest.raises(InputError, match="name the controller's"):
        await report(url, cluster="unclear")


async def test_an_organisation_is_sent_as_mimir_s_header():
    async def answer(request):
        return web.json_response(
            {"status": "success", "data": {"result": [{"metric": dict(request.headers), "value": [0, 1]}]}}
        )

    app = web.Application()
    app.router.add_get("/api/v1/query", answer)
    async with TestServer(app) as server, Prometheus.connect(str(server.make_url("")), organisation="team") as mimir:
        [(headers, _)] = await mimir.at("up", 0)
    assert headers["X-Scope-OrgID"] == "team"
    assert "not one word" in run_cli("usage", "--prometheus", "http://127.0.0.1:1", "--org-id", "a\nb", code=2).stderr


def test_several_clusters_are_not_taken_for_one(url):
    assert "--match cluster=NAME" in run_cli("usage", "--prometheus", url, "--month", "2025-03", code=2).stderr
