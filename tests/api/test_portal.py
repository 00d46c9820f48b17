"""The example of a service that mounts the router."""

import json
import os
import socket
import subprocess
import sys

import httpx
import yaml

from platformkit.client.tracing import links
from platformkit.gateway.directory import SERVE_RULES
from platformkit.webservice import WebService
from rbac.access import spell_out
from tests.api.conftest import ok, problem
from tests.support.commands import ROOT
from tests.support.logins import kubeconfig_like

PORTAL = ROOT / "examples" / "portal"


async def test_it_serves_the_api_and_its_own_route_as_the_user(sandbox, account, world, client, tmp_path):
    kubeconfig = kubeconfig_like(sandbox.kubeconfig, tmp_path / "kubeconfig", user=account)
    with socket.create_server(("127.0.0.1", 0)) as listener, (log := tmp_path / "log").open("w") as stderr:
        process = subprocess.Popen(
            [sys.executable, "-m", "uvicorn", "app:app", "--app-dir", PORTAL, "--fd", str(listener.fileno())],
            env=os.environ | {"KUBECONFIG": str(kubeconfig), "OTEL_TRACES_EXPORTER": "console"},
            pass_fds=[listener.fileno()],
            stderr=stderr,
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    token = world.tokens["olga"]
    trace_id = "5a" * 16
    try:
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=120) as olga:
            assert olga.get("/").is_success
            assert ok(olga.put(f"/namespaces/{world.red}/flags", json={"dark": "on"})) == {"dark": "on"}
            problem(olga.put(f"/namespaces/{world.blue}/flags", json={"dark": "on"}), 403)
            body = {"name": "traced", "spec": {"image": "a", "replicas": 1, "env": {"PASSWORD": "hunter2"}}}
            parent = {"traceparent": f"00-{trace_id}-{'1b' * 8}-01"}
            ok(olga.post(f"/api/v1/namespaces/{world.red}/webservices", json=body, headers=parent))
            problem(olga.post(f"/api/v1/namespaces/{world.red}/webservices", json=body | {"name": "No"}), 422)
    finally:
        process.terminate()
        process.wait()
    [link] = links(await client.get(WebService.resource_kind, "traced", namespace=world.red))
    await client.delete(WebService, "traced", namespace=world.red)
    assert link.context.trace_id == int(trace_id, 16)
    [line] = [json.loads(line) for line in log.read_text().splitlines() if '"name": "traced", ' in line]
    assert (line["event"], line["user"], line["trace_id"]) == ("write", "system:serviceaccount:default:olga", trace_id)
    assert token not in log.read_text() and "hunter2" not in log.read_text()


def test_its_role_is_just_what_the_api_needs():
    [role] = [obj for obj in yaml.safe_load_all((PORTAL / "rbac.yaml").read_text()) if obj["kind"] == "ClusterRole"]
    assert set(spell_out(role["rules"])) == set(spell_out(SERVE_RULES))
