"""The provider is a loopback mock. It issues service account tokens, which the real API server accepts."""

import asyncio
import base64
import json
import os
import ssl
import sys

import pytest
import yaml
from aiohttp import web

from platformkit import Client
from platformkit.certificates import issue
from platformkit.client import ConfigError, kubeconfig_file, tls
from tests.support.logins import kubeconfig_like, service_account, whoami

EXPIRED = "e30." + base64.urlsafe_b64encode(b'{"exp": 1000}').decode().rstrip("=") + ".e30"


class Provider:
    """Accepts each refresh token once. Its authority is an intermediate."""

    def __init__(self, sandbox, folder, user, id_token):
        self.sandbox = sandbox
        self.path = folder / "config"
        self.user = user
        self.reply = {"access_token": "unused", "id_token": id_token}
        self.authority = issue("provider-ca", signer=issue("root"), intermediate=True)
        self.refreshes = 0
        self.requests = 0
        self.form_only = False

    async def discover(self, request):
        return web.json_response({"token_endpoint": f"{self.url}/token"})

    async def token(self, request):
        self.requests += 1
        form = await request.post()
        if self.form_only and form.get("client_secret") != "hush":
            return web.json_response({"error": "invalid_client"}, status=401)
        if form["refresh_token"] != f"hush{self.refreshes}":
            return web.json_response({"error": "invalid_grant", "error_description": form["refresh_token"]}, status=400)
        self.refreshes += 1
        return web.json_response(self.reply | {"refresh_token": f"hush{self.refreshes}"})

    def write_kubeconfig(self, changes=None):
        settings = {
            "idp-issuer-url": self.url,
            "idp-certificate-authority-data": base64.b64encode(self.authority.certificate).decode(),
            "client-id": "cli",
            "id-token": EXPIRED,
            "refresh-token": f"hush{self.refreshes}",
        }
        user = {"auth-provider": {"name": "oidc", "config": settings | (changes or {})}}
        return kubeconfig_like(self.sandbox.kubeconfig, self.path, user=user)

    @property
    def saved(self):
        return yaml.safe_load(self.path.read_text())["users"][0]["user"]["auth-provider"]["config"]


@pytest.fixture
async def provider(sandbox, client, tmp_path):
    provider = Provider(sandbox, tmp_path, *await service_account(client))
    pair = issue("provider", signer=provider.authority, hosts=["127.0.0.1"])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_key_pair(context, pair.certificate, pair.key)
    application = web.Application()
    application.router.add_get("/.well-known/openid-configuration", provider.discover)
    application.router.add_post("/token", provider.token)
    runner = web.AppRunner(application)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
    provider.url = f"https://127.0.0.1:{runner.addresses[0][1]}"
    yield provider
    await runner.cleanup()


async def user_of(path=None):
    async with Client.connect(path) as client:
        return (await whoami(client))["username"]


async def test_kubectl_can_refresh_with_the_token_that_we_saved(provider, sandbox):
    path = provider.write_kubeconfig()
    config = json.loads(path.read_text())
    config["users"].append({"name": "y", "user": {"token": "1e3", "as": "no"}})
    path.write_text(yaml.dump(config, default_style='"'))
    assert await user_of(path) == provider.user
    assert kubeconfig_file.read(path)["users"][1] == config["users"][1]
    path.write_text(path.read_text().replace(provider.reply["id_token"], EXPIRED))
    theirs = await asyncio.to_thread(sandbox.kubectl, "--kubeconfig", str(path), "auth", "whoami")
    assert provider.user in theirs.stdout and provider.refreshes == 2


async def test_only_the_users_file_changes_and_keeps_its_link_mode_and_owner(provider, tmp_path, monkeypatch):
    path = provider.write_kubeconfig()
    path.chmod(0o640)
    if os.getuid() == 0:
        os.chown(path, 1234, 1234)
    before = path.stat()
    first, link, last = (tmp_path / name for name in ("first", "link", "last"))
    first.write_text("preferences: {}")
    link.symlink_to(path)
    last.write_text(original := path.read_text())
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(map(str, (first, link, last))))
    assert await user_of() == provider.user
    after = path.stat()
    assert provider.saved["refresh-token"] == "hush1" and link.is_symlink()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert (first.read_text(), last.read_text()) == ("preferences: {}", original)
    assert {file.name for file in tmp_path.iterdir()} == {"config", "first", "link", "last"}


async def test_of_several_processes_and_clients_one_refreshes(provider):
    path = provider.write_kubeconfig()
    program = "import sys; from platformkit.client import kubeconfig, oidc; "
    program += (
        "login = oidc.OidcLogin(kubeconfig.load_config(sys.argv[1])); print(flush=True); input(); login.id_token()"
    )
    pipe = asyncio.subprocess.PIPE
    other = await asyncio.create_subprocess_exec(sys.executable, "-c", program, path, stdin=pipe, stdout=pipe)
    await other.stdout.readline()
    _, *users = await asyncio.gather(other.communicate(b"\n"), *(user_of(path) for _ in range(3)))
    assert (other.returncode, set(users), provider.requests) == (0, {provider.user}, 1)


async def test_a_provider_may_want_the_client_secret_in_the_form(provider):
    provider.form_only = True
    assert await user_of(provider.write_kubeconfig({"client-secret": "hush"})) == provider.user


@pytest.mark.parametrize("obstacle", ["read-only", "locked", "cannot be trusted"])
async def test_a_refresh_token_is_not_spent_unless_that_is_safe(provider, monkeypatch, obstacle):
    path = provider.write_kubeconfig()
    if obstacle == "read-only":
        path.chmod(0o400)
    elif obstacle == "locked":
        monkeypatch.setattr(kubeconfig_file, "_LOCK_SECONDS", 0.1)
        path.with_name("config.lock").touch()
    else:
        provider.write_kubeconfig({"idp-certificate-authority-data": ""})
    before = path.read_bytes()
    with pytest.raises(ConfigError, match=obstacle):
        await user_of(path)
    assert (provider.requests, path.read_bytes()) == (0, before)
    assert path.with_name("config.lock").exists() == (obstacle == "locked")


async def test_a_refused_refresh_token_is_not_shown(provider):
    with pytest.raises(ConfigError, match=r"invalid_grant.*log in again") as caught:
        await user_of(provider.write_kubeconfig({"refresh-token": "hush-old"}))
    assert "hush" not in str(caught.value)


async def test_a_rotated_token_is_saved_even_if_no_id_token_came_with_it(provider):
    del provider.reply["id_token"]
    with pytest.raises(ConfigError, match="no id_token"):
        await user_of(provider.write_kubeconfig())
    assert provider.saved["refresh-token"] == "hush1"
