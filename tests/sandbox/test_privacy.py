import http.client
import json
import ssl

import pytest

from platformkit.sandbox import processes


def ask(sandbox, port, path, authority, certificate=None):
    keys = sandbox.kubeconfig.parent
    tls = ssl.create_default_context(cafile=keys / authority)
    if certificate:
        tls.load_cert_chain(keys / f"{certificate}.crt", keys / f"{certificate}.key")
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=30)
    try:
        connection.request("GET", path, headers={"X-Remote-User": "admin", "X-Remote-Group": "system:masters"})
        return connection.getresponse().status
    finally:
        connection.close()


def listening(sandbox):
    running = processes.running(sandbox.kubeconfig.parent).items()
    return [(name, c.laddr) for name, process in running for c in process.net_connections() if c.status == "LISTEN"]


def test_it_listens_on_loopback_only(sandbox):
    assert sorted((name, address.ip) for name, address in listening(sandbox)) == [
        ("etcd", "127.0.0.1"),
        ("etcd", "127.0.0.1"),
        ("kube-apiserver", "127.0.0.1"),
    ]


def test_etcd_admits_only_the_api_server(sandbox):
    ports = [address.port for name, address in listening(sandbox) if name == "etcd"]
    assert [ask(sandbox, port, "/version", "etcd-ca.crt", "etcd") for port in ports] == [200, 200]
    for port in ports:
        for certificate in (None, "server"):
            with pytest.raises(OSError):
                ask(sandbox, port, "/version", "etcd-ca.crt", certificate)


def test_the_api_server_answers_no_stranger(sandbox):
    assert ask(sandbox, int(sandbox.server.rpartition(":")[2]), "/version", "ca.crt") == 401


def test_other_local_users_can_read_no_credential(sandbox):
    run = sandbox.kubeconfig.parent
    for path in (sandbox.folder, run, sandbox.kubeconfig, run / "tokens.csv", *run.glob("*.key")):
        assert path.stat().st_mode & 0o077 == 0, path
    token = json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]
    assert not any(token in " ".join(process.cmdline()) for process in processes.running(run).values())
