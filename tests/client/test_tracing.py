import asyncio
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from platformkit import ConfigMap
from platformkit.client import Conflict
from platformkit.client.retries import retry_on_conflict
from tests.support.proxy import status
from tests.support.spans import Spans

# In a process of its own, because a tracer provider is set once and for all.
PROGRAM = """
import asyncio, logging, sys
from platformkit import Client, telemetry
from platformkit.model import Namespace

assert not logging.root.handlers and not telemetry.tracing(), "importing must configure nothing"
telemetry.configure(log_format="json")

async def main():
    async with Client.connect(sys.argv[1]) as client:
        await client.get(Namespace, "default")

asyncio.run(main())
"""


@pytest.fixture
def collector():
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()


def test_an_operation_is_one_exported_span_over_its_tries_and_logs_name_its_trace(proxy, collector):
    endpoint, bodies = collector
    proxy.inject(status(503))
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_SERVICE_NAME": "mine", "no_proxy": "127.0.0.1"}
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, proxy.kubeconfig], env=os.environ | variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr

    exports = [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in bodies]
    *tries, operation = [span for export in exports for span in export.scope_spans[0].spans]
    assert operation.name == "get Namespace"
    assert [span.parent_span_id for span in tries] == [operation.span_id] * 2
    codes = [a.value.int_value for span in tries for a in span.attributes if a.key == "http.response.status_code"]
    assert codes == [503, 200]
    assert "mine" in str(exports[0].resource)

    trace_id, line = operation.trace_id.hex(), json.loads(result.stderr)
    assert (line["event"], line["trace_id"]) == ("retrying", trace_id)
    assert all(trace_id in seen.headers["traceparent"] for seen in proxy.requests)
    token = proxy.requests[0].headers["Authorization"].split()[1]
    assert token not in result.stderr and token.encode() not in b"".join(bodies)


async def test_a_conflict_that_was_retried_is_an_attempt_and_no_error(client, sandbox_namespace, tracer):
    await client.create(ConfigMap.new("count", namespace=sandbox_namespace, data={"n": "0"}))
    spans = Spans()

    def add_one(live):
        live.data["n"] = str(int(live.data["n"]) + 1)

    await asyncio.gather(*(client.update(ConfigMap, "count", add_one, namespace=sandbox_namespace) for _ in range(30)))
    assert (await client.get(ConfigMap, "count", namespace=sandbox_namespace)).data == {"n": "30"}
    retries = [event for span in spans.named("update") for event in span.events if event.name == "conflict"]
    assert len(retries) == len(spans.named("PATCH")) - 30 > 0 and spans.failed() == []

    async def always_second(live):
        await client.update(ConfigMap, "count", add_one, namespace=sandbox_namespace)
        live.data["late"] = "true"

    with pytest.raises(Conflict):
        await client.without_retries(timeout=1).update(ConfigMap, "count", always_second, namespace=sandbox_namespace)
    assert [name for name, _ in spans.failed()] == ["update ConfigMap"]


async def test_a_slow_write_is_still_tried_again_after_its_time_is_up():
    tries = []

    async def write(again):
        tries.append(again)
        if len(tries) < 3:
            raise Conflict(409, "Conflict", "changed")

    await retry_on_conflict(write, 0)
    assert tries == [False, True, True]
