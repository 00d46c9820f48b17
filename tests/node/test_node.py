"""What a running node does, and what it cannot reach."""

import contextlib
import http.client
import ipaddress
import json
import os
import socket
import ssl
import subprocess
from pathlib import Path

import httpx
import psutil
import pytest
from fastapi import FastAPI

import tenancy
from platformkit import api
from platformkit.client import BadRequest, Forbidden, TooManyRequests
from platformkit.gateway import Gateway, streams
from platformkit.sandbox import Sandbox, processes
from platformkit.sandbox.node import addresses
from tests.api.streams import events_in
from tests.node import pods
from tests.node.machine import in_node
from tests.support.waiting import eventually


async def test_a_pod_reaches_another_by_address_and_by_the_name_of_its_service(sandbox, client, sandbox_namespace):
    server = await pods.start(client, pods.pod("server", sandbox_namespace))
    await pods.start(client, pods.pod("caller", sandbox_namespace))
    sandbox.kubectl("expose", "pod", "server", "-n", sandbox_namespace, "--name=web", "--port=80", "--target-port=8080")

    assert pods.fetch(sandbox, sandbox_namespace, "caller", server["status"]["podIP"], 8080) == "hello\n"
    await eventually(lambda: pods.fetch(sandbox, sandbox_namespace, "caller", "web", 80) == "hello\n")
    assert pods.fetch(sandbox, sandbox_namespace, "server", "web", 80) == "hello\n"
    proxy = f"/api/v1/namespaces/{sandbox_namespace}/services/web:80/proxy/"
    assert sandbox.kubectl("get", "--raw", proxy).stdout == "hello\n"


async def test_port_forward_reaches_a_pod(sandbox, client, sandbox_namespace):
    await pods.start(client, pods.pod("server", sandbox_namespace, readinessProbe={"tcpSocket": {"port": 8080}}))
    command = ["kubectl", "port-forward", "--address=127.0.0.1", "-n", sandbox_namespace, "server", ":8080"]
    with subprocess.Popen(command, env=sandbox.environment(), stdout=subprocess.PIPE, text=True) as forward:
        try:
            connection = http.client.HTTPConnection(forward.stdout.readline().split()[2], timeout=30)
            connection.request("GET", "/")
            assert connection.getresponse().read() == b"hello\n"
        finally:
            forward.kill()


async def test_a_session_streams_a_log_until_its_user_loses_access(sandbox, client, sandbox_namespace, monkeypatch):
    monkeypatch.setattr(streams, "RECHECK_SECONDS", 0.2)
    await tenancy.install(client)  # a gateway needs the Tenant kind
    ns = sandbox_namespace
    sandbox.kubectl("create", "rolebinding", "reader", "--clusterrole=cluster-admin", "--user=erin", "-n", ns)
    script = "trap 'echo later' USR1; echo first; echo süß; while true; do sleep 0.1; done"
    await pods.start(client, pods.pod("talker", ns, command=["sh", "-c", script]))
    async with Gateway.connect(sandbox.kubeconfig, watches=1) as gateway, gateway.session(user="erin") as erin:
        async with contextlib.aclosing(await erin.logs("talker", namespace=ns, follow=True)) as lines:
            assert [await anext(lines), await anext(lines)] == ["first", "süß"]
            with pytest.raises(TooManyRequests):
                await erin.logs("talker", namespace=ns)
            sandbox.kubectl("exec", "-n", ns, "talker", "--", "sh", "-c", "kill -USR1 1")
            assert await anext(lines) == "later"
        assert [line async for line in erin.logs("talker", namespace=ns, tail=2)] == ["süß", "later"]
        with pytest.raises(BadRequest, match="container other"):
            await erin.logs("talker", namespace=ns, container="other")

        app = FastAPI()
        app.include_router(api.router(login=lambda _: contextlib.nullcontext(erin)))
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as browser:
            reply = await browser.get(f"/api/v1/namespaces/{ns}/pods/talker/logs?tail=2")
        assert events_in(reply.text) == [("line", {"line": "süß"}), ("line", {"line": "later"}), ("end", {"lines": 2})]

        silent = await erin.logs("talker", namespace=ns, follow=True, tail=0)
        await client.delete("rolebindings", "reader", namespace=ns)
        with pytest.raises(Forbidden):
            await anext(silent)


def test_the_node_has_no_route_out(sandbox):
    inside = [ipaddress.ip_network(addresses.POD_RANGE), ipaddress.ip_network(addresses.SERVICE_RANGE)]
    routes = [route["dst"] for route in json.loads(in_node(sandbox, "ip", "-json", "route"))]
    assert routes and "default" not in routes
    assert all(any(ipaddress.ip_network(route).subnet_of(network) for network in inside) for route in routes)
    links = json.loads(in_node(sandbox, "ip", "-json", "-details", "link", "show", "up"))
    assert {link.get("linkinfo", {}).get("info_kind", link["ifname"]) for link in links} <= {"lo", "veth"}


def test_the_node_runs_as_users_who_own_nothing_on_the_machine(sandbox):
    inside = processes.running(sandbox.kubeconfig.parent)[processes.NODE].children(recursive=True)
    kubelet = next(process for process in inside if process.name() == "kubelet")
    assert not {0, os.getuid()} & set(kubelet.uids())
    assert not {0, os.getgid()} & set(kubelet.gids())
    for namespace in ("user", "net", "mnt", "pid", "ipc", "uts"):
        assert Path(f"/proc/{kubelet.pid}/ns/{namespace}").readlink() != Path(f"/proc/self/ns/{namespace}").readlink()
    script = 'for path; do if test -w "$path"; then echo "$path"; fi; done'
    paths = ["/proc/sys/vm/overcommit_memory", "/proc/sys/kernel/panic", "/sys/fs/cgroup", "/etc", str(Path.home())]
    assert in_node(sandbox, "sh", "-c", script, "sh", *paths, "/run") == "/run\n"


def test_the_node_adds_only_its_gateways_port_on_loopback(sandbox):
    running = processes.running(sandbox.kubeconfig.parent).values()
    ours = {member.pid for process in running for member in (process, *process.children(recursive=True))}
    listening = [c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN" and c.pid in ours]
    assert listening == ["127.0.0.1"] * 4  # beside it, the API server, and etcd twice
    assert sandbox.server.startswith("https://127.0.0.1:")


def ask_kubelet(sandbox, certificate=None):
    """By the API server's way into the node."""
    run = sandbox.kubeconfig.parent
    tls = ssl.create_default_context(cafile=run / "ca.crt")
    if certificate:
        tls.load_cert_chain(*certificate)
    folder = os.open(run, os.O_PATH)
    with socket.socket(socket.AF_UNIX) as tunnel:
        tunnel.connect(f"/proc/self/fd/{folder}/{addresses.TUNNEL}")
        os.close(folder)
        tunnel.sendall(f"CONNECT {addresses.NODE_IP}:10250 HTTP/1.1\r\n\r\n".encode())
        assert tunnel.recv(100).startswith(b"HTTP/1.1 200")
        connection = http.client.HTTPConnection(addresses.NODE_IP)
        with tls.wrap_socket(tunnel, server_hostname=addresses.NODE_IP) as connection.sock:
            connection.request("GET", "/pods")
            return connection.getresponse().status


def test_the_kubelet_answers_the_api_server_and_no_stranger(sandbox):
    run = sandbox.kubeconfig.parent
    assert ask_kubelet(sandbox, [run / "kubelet-client.crt", run / "kubelet-client.key"]) == 200
    assert ask_kubelet(sandbox, [sandbox.kubeconfig_for("bob").with_suffix(".pem")]) == 403
    assert ask_kubelet(sandbox) == 401
    assert ":10255 " not in in_node(sandbox, "ss", "--listening", "--tcp", "--numeric")  # the read-only port


@pytest.mark.parametrize("flags", [[], ["--node"]])
def test_up_leaves_a_running_node_as_it_is(sandbox, cli, flags):
    result = cli("sandbox", "up", *flags, env={"PLATFORMKIT_SANDBOX_DIR": str(sandbox.folder)})
    assert f"{sandbox.server}, with a node\n" in result.stdout
    assert "Starting" not in result.stderr
    assert Sandbox(sandbox.folder).has_node
