import json
import signal

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from examples.widget import Widget
from platformkit import ConfigMap, Controller, Manager, RetryError, Settings
from platformkit.client.tracing import TRACEPARENT, links
from platformkit.errors import InputError
from platformkit.model.kinds import LEASES
from tests.client.test_tracing import collector  # noqa: F401
from tests.runtime.kinds import Gadget, idle, passes, poke, run, settled, with_map
from tests.runtime.processes import program
from tests.support.proxy import status
from tests.support.spans import Spans
from tests.support.waiting import eventually


def trace_of(obj):
    return int(obj.metadata.annotations[TRACEPARENT].split("-")[1], 16)


async def test_on_sigterm_a_reconcile_finishes_the_lease_is_freed_and_its_linked_span_is_exported(
    client,
    proxy,
    ns,
    tmp_path,
    tracer,
    collector,  # noqa: F811
):
    endpoint, bodies = collector
    with tracer.start_as_current_span("a user's request") as request:
        await client.create(Gadget.new("g", namespace=ns, note=str(tmp_path / "go")))
    proxy.inject(status(503), lambda seen: seen.path.endswith("/configmaps/g"))
    # Only the flush at exit can send anything.
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "600000", "no_proxy": "127.0.0.1"}
    flags = ["--leader-elect", "--lease-namespace", ns, "--log-format", "json"]
    with program(proxy.kubeconfig, ns, *flags, env=variables) as process:
        await eventually((tmp_path / "go.waiting").exists)
        process.send_signal(signal.SIGTERM)
        next(line for line in process.stderr if "shutting down" in line)
        (tmp_path / "go").touch()
        lines = [json.loads(line) for line in process.stderr]
        assert process.wait(60) == 0
    assert (await client.get(Gadget, "g", namespace=ns)).status.ready
    assert (await client.get(LEASES, "gadget-controller", namespace=ns))["spec"]["holderIdentity"] == ""

    exports = [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in bodies]
    spans = [span for export in exports for span in export.scope_spans[0].spans]

    def under(parent):
        return [span for span in spans if span.parent_span_id == parent.span_id]

    [root] = [span for span in spans if span.name == "reconcile Gadget"]
    assert (root.trace_id, root.parent_span_id) == (root.links[0].trace_id, root.links[0].span_id)
    assert [int.from_bytes(link.trace_id) for link in root.links] == [request.get_span_context().trace_id]
    tree = [(operation.name, [sent.name for sent in under(operation)]) for operation in under(root)]
    assert tree == [("apply ConfigMap", ["PATCH", "PATCH"]), ("patch Gadget", ["PATCH"])]
    assert [line["trace_id"] for line in lines if line["event"] == "retrying"] == [root.trace_id.hex()]


async def test_tracing_adds_no_write_no_reconcile_and_no_error_span(proxied, proxy, ns, tracer, monkeypatch):
    spans = Spans()

    async def with_children(gadget, ctx):
        await with_map(gadget, ctx)
        await ctx.apply(Widget.new(gadget.name, size=gadget.spec.size))

    async def journey(name):
        """The writes and the reads of one object, and the number of passes."""

        async def replace():
            gadget = await proxied.get(Gadget, name, namespace=ns)
            gadget.spec.size = 5
            return await proxied.replace(gadget)

        writes = [
            lambda: proxied.apply(Gadget.new(name, namespace=ns, size=1)),
            lambda: proxied.apply(Gadget.new(name, namespace=ns, size=2)),
            lambda: proxied.patch(Gadget, name, {"spec": {"size": 3}}, namespace=ns),
            lambda: proxied.update(Gadget, name, lambda gadget: setattr(gadget.spec, "size", 4), namespace=ns),
            replace,
        ]
        before = passes(running)
        assert await proxied.find(Gadget, name, namespace=ns) is None
        for count, write in enumerate(writes, 1):
            await write()
            await idle(running, before + count)
            version = (await proxied.get(Gadget, name, namespace=ns)).metadata.resource_version
            assert (await write()).metadata.resource_version == version
        sent = [seen for seen in proxy.requests if name in seen.path.split("/")]
        return [(seen.method, seen.path.replace(name, "NAME"), seen.query) for seen in sent], passes(running) - before

    async with run(proxied, ns, with_children, owns=[ConfigMap, Widget]) as running:
        with monkeypatch.context() as untraced:
            untraced.setattr(trace, "_TRACER_PROVIDER", None)
            plain = await journey("plain")
        sent, count = await journey("traced")
    # Each of the four applies outside the controller reads first.
    assert [one for one in sent if one[0] != "GET"] == [one for one in plain[0] if one[0] != "GET"]
    assert (len(sent), count) == (len(plain[0]) + 4, plain[1])
    assert plain[1] == len(spans.named("reconcile Gadget")) == 5
    assert spans.failed() == []


async def test_a_create_an_update_and_a_changed_child_name_the_span_that_made_them(client, ns, tracer):
    async def with_widget(gadget, ctx):
        await ctx.apply(ConfigMap.new("g"))
        await ctx.apply(Widget.new("g", size=gadget.spec.size))

    async with run(client, ns, with_widget, owns=[ConfigMap, Widget]):
        for write in (
            lambda: client.create(Gadget.new("g", namespace=ns)),
            lambda: client.update(Gadget, "g", lambda gadget: setattr(gadget.spec, "size", 2), namespace=ns),
        ):
            with tracer.start_as_current_span("a user's request") as span:
                written = await write()
            await settled(client, ns, "g")
            child = await client.get(Widget, "g", namespace=ns)
            assert trace_of(written) == trace_of(child) == span.get_span_context().trace_id
    assert TRACEPARENT not in (await client.get(ConfigMap, "g", namespace=ns)).metadata.annotations


async def test_an_apply_names_its_span_if_it_changes_something_and_never_conflicts_over_that(client, ns, tracer):
    async def apply(size, **options):
        with tracer.start_as_current_span("a user's request") as span:
            written = await client.apply(Gadget.new("g", namespace=ns, size=size), **options)
        return trace_of(written) == span.get_span_context().trace_id

    assert [await apply(size) for size in (1, 1, 2)] == [True, False, True]
    assert not await apply(2, field_manager="another")
    await client.update(Gadget, "g", lambda gadget: setattr(gadget.spec, "note", "edited"), namespace=ns)
    assert not await apply(2)


async def test_a_reconciles_span_says_why_it_ran_and_why_the_object_is_not_ready(client, ns, tracer):
    spans = Spans()

    async def reconcile(gadget, ctx):
        if gadget.spec.note and ctx.attempt == 1:
            raise RetryError(gadget.spec.note, reason="NoDisk")
        await with_map(gadget, ctx)

    await client.create(Gadget.new("g", namespace=ns))
    controller = Controller(Gadget, reconcile, owns=[ConfigMap])
    async with Manager(controller).running(client, Settings(namespaces=[ns])) as running:
        await idle(running, 1)
        await client.delete(ConfigMap, "g", namespace=ns)
        await idle(running, 2)
        controller.enqueue("g", ns)
        await idle(running, 3)
        await client.patch(Gadget, "g", {"spec": {"note": "the disk is full"}}, namespace=ns)
        await idle(running, 5)
    told = [span.attributes for span in spans.named("reconcile Gadget")]
    keys = ["platformkit.trigger", "platformkit.attempt", "k8s.object.generation", "platformkit.ready.status"]
    assert [(*map(one.get, keys), one["platformkit.ready.reason"]) for one in told] == [
        ("start", 1, 1, "True", "Reconciled"),
        (f"ConfigMap {ns}/g deleted", 1, 1, "True", "Reconciled"),
        ("enqueue", 1, 1, "True", "Reconciled"),
        (f"Gadget {ns}/g updated", 1, 2, "False", "NoDisk"),
        ("retry", 2, 2, "True", "Reconciled"),
    ]
    assert told[3]["platformkit.ready.message"] == "the disk is full"
    assert all(0 < one["platformkit.queue.seconds"] < 30 for one in told)
    assert spans.failed() == [("reconcile Gadget", "RetryError: the disk is full")]


async def test_a_traced_reconcile_that_writes_its_own_object_comes_to_rest(client, ns, tracer):
    async def insist(gadget, ctx):
        await ctx.client.patch(Gadget, "g", {"spec": {"size": 5}}, namespace=ns)

    await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, insist) as running:
        await client.wait(Gadget, "g", lambda g: g.status.observed_generation == 2, namespace=ns)
        rested = await settled(client, ns, "g")
        await idle(running, 2)
        await poke(client, running, ns, "g")
        assert passes(running) <= 5
    assert trace_of(await client.get(Gadget, "g", namespace=ns)) == trace_of(rested)


async def test_only_the_pass_that_answers_a_change_joins_its_trace(client, ns, tracer):
    traces = []

    async def note(gadget, ctx):
        traces.append(trace.get_current_span().get_span_context().trace_id)

    made = await client.create(Gadget.new("g", namespace=ns))
    async with run(client, ns, note) as running:
        await idle(running, 1)  # the status is written before the pass is counted
        await poke(client, running, ns, "g")
    assert traces[0] == trace_of(made) != traces[-1]


async def test_a_traced_write_of_malformed_metadata_is_refused_as_bad_input(client, ns, tracer):
    made = await client.create(Gadget.new("g", namespace=ns))
    for metadata in ("text", {"resourceVersion": made.metadata.resource_version, "annotations": ["a"]}):
        with pytest.raises(InputError):
            await client.patch(Gadget, "g", {"metadata": metadata, "spec": {"size": 2}}, namespace=ns)


@pytest.mark.parametrize("text", ["", "nonsense", f"00-{'0' * 32}-{'0' * 16}-01"])
def test_an_annotation_that_is_no_traceparent_gives_no_link(text):
    assert links({"metadata": {"annotations": {TRACEPARENT: text}}}) == ()
