import asyncio
import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from platformkit import Client, InputError
from platformkit.client import ConfigError, Unauthorized, credentials, exec_plugin
from platformkit.model import ServiceAccount
from tests.support.logins import kubeconfig_like, service_account, whoami
from tests.support.proxy import status

API = "client.authentication.k8s.io/v1"


async def name_of(client):
    return (await whoami(client))["username"]


@pytest.fixture
def later(monkeypatch):
    """Moves the clock that credentials expire by."""
    return lambda seconds: monkeypatch.setattr(credentials, "time", SimpleNamespace(time=lambda: time.time() + seconds))


class Plugin:
    """An exec plugin that prints what it was told to, and notes each run."""

    def __init__(self, sandbox, folder):
        self._sandbox, self._folder = sandbox, folder
        self.script('echo "$KUBERNETES_EXEC_INFO" >> "$HERE/runs"; cat "$HERE/$1"')

    def script(self, text):
        (self._folder / "login").write_text(f"#!/bin/sh\n{text}\n")
        (self._folder / "login").chmod(0o700)

    def issue(self, **status):
        (self._folder / "out").write_text(json.dumps({"apiVersion": API, "kind": "ExecCredential", "status": status}))

    @property
    def runs(self):
        return [json.loads(line) for line in (self._folder / "runs").read_text().splitlines()]

    def connect(self, **options):
        environment = [{"name": "HERE", "value": str(self._folder)}]
        user = {"exec": {"apiVersion": API, "command": "./login", "args": ["out"], "env": environment} | options}
        return Client.connect(kubeconfig_like(self._sandbox.kubeconfig, self._folder / "k", user=user))


@pytest.fixture
def plugin(sandbox, tmp_path):
    return Plugin(sandbox, tmp_path)


async def test_a_rotated_token_file_is_read_again_with_no_restart(sandbox, client, tmp_path, later):
    (old, old_token), (new, new_token) = await service_account(client), await service_account(client)
    file = tmp_path / "token"
    file.write_text(old_token + "\n")
    async with Client.connect(kubeconfig_like(sandbox.kubeconfig, tmp_path / "k", user={"tokenFile": "token"})) as mine:
        assert await name_of(mine) == old
        file.unlink()
        later(61)
        assert await name_of(mine) == old, "a gap in the rotation must not end the login"
        file.write_text(new_token)
        later(122)
        assert await name_of(mine) == new


async def test_a_plugin_runs_once_for_many_requests_and_again_when_its_token_expires(client, plugin, later):
    (old, old_token), (new, new_token) = await service_account(client), await service_account(client)
    plugin.issue(token=old_token, expirationTimestamp=time.strftime("%FT%TZ", time.gmtime(time.time() + 600)))
    async with plugin.connect(provideClusterInfo=True) as mine:
        assert set(await asyncio.gather(*(name_of(mine) for _ in range(10)))) == {old}
        plugin.issue(token=new_token)
        assert await name_of(mine) == old
        later(601)
        assert set(await asyncio.gather(*(name_of(mine) for _ in range(10)))) == {new}
    assert len(plugin.runs) == 2
    assert plugin.runs[0]["spec"]["cluster"].keys() == {"server", "certificate-authority-data"}


async def test_a_rejected_token_is_renewed_once_and_then_reported(client, plugin):
    name, token = await service_account(client)
    plugin.issue(token="revoked")
    async with plugin.connect() as mine:
        with pytest.raises(Unauthorized, match="log in again"):
            await whoami(mine)
        assert len(plugin.runs) == 2
        plugin.issue(token=token)
        assert await name_of(mine) == name


async def test_a_plugin_may_issue_a_certificate(sandbox, plugin):
    pem = Path(json.loads(sandbox.kubeconfig_for("dave").read_text())["users"][0]["user"]["client-key"]).read_text()
    plugin.issue(clientCertificateData=pem, clientKeyData=pem)
    async with plugin.connect() as mine:
        assert await name_of(mine) == "dave"


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("exit 3", {}, "exited with 3"),
        ("echo hush", {}, "printed no ExecCredential"),
        ("exec sleep 60", {}, "gave no answer"),
        ("", {"command": "./absent", "installHint": "get it\nfrom IT"}, "was not found; get it from IT"),
    ],
)
async def test_a_failing_plugin_is_named(plugin, monkeypatch, script, options, message):
    if "sleep" in script:
        monkeypatch.setattr(exec_plugin, "_TIMEOUT_SECONDS", 0.1)
    plugin.script(script)
    async with plugin.connect(**options) as mine:
        with pytest.raises(ConfigError, match=message) as caught:
            await whoami(mine)
    assert "hush" not in str(caught.value)


async def test_a_users_token_never_travels_with_our_certificate(sandbox, client):
    name, token = await service_account(client)
    async with Client.connect(sandbox.kubeconfig_for("root", ["system:masters"])) as root:
        for _ in range(2):  # the second round finds both kinds of connection in the pool
            assert await name_of(root) == "root"
            assert await name_of(root.with_token(token)) == name
            with pytest.raises(Unauthorized):
                await whoami(root.with_token("wrong"))


async def test_a_users_token_is_not_sent_over_plain_http(sandbox, tmp_path):
    plain = {"server": sandbox.server.replace("https", "http")}
    async with Client.connect(kubeconfig_like(sandbox.kubeconfig, tmp_path / "k", cluster=plain)) as mine:
        with pytest.raises(ConfigError, match="never sent"):
            await whoami(mine.with_token("theirs"))


async def test_a_users_rejected_token_is_not_tried_again(proxy, proxied):
    proxy.inject(status(401))
    with pytest.raises(Unauthorized):
        await proxied.with_token("theirs").list(ServiceAccount)
    assert [seen.headers["Authorization"] for seen in proxy.requests] == ["Bearer theirs"]


@pytest.mark.parametrize("name", ["", " ", "alice ", "alice\r\nX: y", None])
async def test_a_blank_or_broken_name_never_means_the_admin(client, name):
    for act in (client.with_token, client.impersonate, lambda group: client.impersonate("alice", [group])):
        with pytest.raises(InputError):
            act(name)
