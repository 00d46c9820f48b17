import json
import signal

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from platformkit import ConfigMap
from platformkit.client.tracing import TRACEPARENT, links
from platformkit.model.kinds import LEASES
from tests.client.test_tracing import collector  # noqa: F401
from tests.runtime.kinds import Gadget, idle, passes, poke, run, settled
from tests.runtime.processes import program
from tests.support.proxy import status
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
        await client.apply(Gadget.new("g", namespace=ns, note=str(tmp_path / "go")))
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


@pytest.mark.parametrize("verb", ["apply", "patch", "replace", "update"])
async def test_a_write_leaves_its_trace_only_if_it_changes_something(client, ns, tracer, verb):
    async def write(size):
        if verb == "apply":
            return await client.apply(Gadget.new("g", namespace=ns, size=size), force=True)
        if verb == "patch":
            return await client.patch(Gadget, "g", {"spec": {"size": size}}, namespace=ns)
        if verb == "update":
            return await client.update(Gadget, "g", lambda g: setattr(g.spec, "size", size), namespace=ns)
        gadget = await client.get(Gadget, "g", namespace=ns)
        gadget.spec.size = size
        return await client.replace(gadget)

    with tracer.start_as_current_span("create") as span:
        assert trace_of(await client.create(Gadget.new("g", namespace=ns))) == span.get_span_context().trace_id
    with tracer.start_as_current_span("change") as span:
        changed = await write(2)
    assert trace_of(changed) == span.get_span_context().trace_id
    assert (await write(2)).metadata.resource_version == changed.metadata.resource_version


async def test_an_untraced_apply_after_a_traced_one_is_no_write_and_another_manager_meets_no_conflict(
    client, ns, tracer, monkeypatch
):
    made = await client.apply(Gadget.new("g", namespace=ns))
    with monkeypatch.context() as untraced:
        untraced.setattr(trace, "_TRACER_PROVIDER", None)
        assert (await client.apply(Gadget.new("g", namespace=ns))).metadata == made.metadata
    other = {"apiVersion": made.api_version, "kind": "Gadget", "metadata": {"name": "g", "namespace": ns}}
    await client.apply(other | {"spec": {"parts": []}}, field_manager="other")
    version = (await client.get(Gadget, "g", namespace=ns)).metadata.resource_version
    edit = Gadget.new("g", namespace=ns, size=2)
    edit.metadata.resource_version = version
    assert trace_of(await client.apply(edit)) != trace_of(made)
    assert (await client.apply(ConfigMap.new("built-in", namespace=ns))).metadata.annotations == {}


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
        await settled(client, ns, "g")
        await poke(client, running, ns, "g")
    assert traces[0] == trace_of(made) != traces[-1]


@pytest.mark.parametrize("text", ["", "nonsense", f"00-{'0' * 32}-{'0' * 16}-01"])
def test_an_annotation_that_is_no_traceparent_gives_no_link(text):
    assert links({"metadata": {"annotations": {TRACEPARENT: text}}}) == ()
