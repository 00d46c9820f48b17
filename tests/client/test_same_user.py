"""kubectl is the judge: each kubeconfig gives the same user here as there, or is refused by both."""

import base64
import json
from pathlib import Path

import pytest
import yaml

from platformkit import Client
from platformkit.client import ConfigError, Unauthorized
from tests.support.logins import kubeconfig_like, service_account, whoami

API = "client.authentication.k8s.io/v1"


async def both_users(sandbox, path):
    """As kubectl and as platformkit. None stands for a refusal."""
    result = sandbox.kubectl("--kubeconfig", str(path), "auth", "whoami", "-o", "json", check=False)
    theirs = None if result.returncode else json.loads(result.stdout)["status"]["userInfo"]["username"]
    try:
        async with Client.connect(path) as client:
            return theirs, (await whoami(client))["username"]
    except (ConfigError, Unauthorized):
        return theirs, None


def printing(token, **options):
    credential = json.dumps({"apiVersion": API, "kind": "ExecCredential", "status": {"token": token}})
    return {"exec": {"apiVersion": API, "interactiveMode": "Never", "command": "echo", "args": [credential]} | options}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("certificate exec", "carol"),
        ("certificate token", "carol"),
        ("certificate oidc", "carol"),
        ("key exec", "exec"),
        ("token exec", "token"),
        ("token oidc", "token"),
        ("token tokenFile", "tokenFile"),
        ("token absentFile", "token"),
        ("tokenFile exec", "tokenFile"),
        ("oidc", "oidc"),
        ("exec-with-own-path", "exec"),
        ("absentFile exec", None),
        ("basic token", None),
        ("exec oidc", None),
        ("exec-needing-terminal", None),
        ("token groups", None),
        ("token keyless", None),
        ("gcp", None),
    ],
)
async def test_of_several_credentials_the_one_that_kubectl_picks_is_used(sandbox, client, tmp_path, fields, expected):
    accounts = {name: await service_account(client) for name in ("token", "tokenFile", "exec", "oidc")}
    (tmp_path / "token").write_text(accounts["tokenFile"][1] + "\n")
    certificate = json.loads(sandbox.kubeconfig_for("carol").read_text())["users"][0]["user"]
    oidc = {"idp-issuer-url": "https://127.0.0.1:1", "client-id": "cli", "id-token": accounts["oidc"][1]}
    parts = {
        "certificate": certificate,
        "key": {"client-key": certificate["client-key"]},
        "keyless": {"client-certificate": certificate["client-certificate"]},
        "token": {"token": accounts["token"][1]},
        "tokenFile": {"tokenFile": "absent/../token"},
        "absentFile": {"tokenFile": "absent"},
        "basic": {"username": "ann", "password": "secret"},
        "exec": printing(accounts["exec"][1]),
        "exec-with-own-path": printing(accounts["exec"][1], env=[{"name": "PATH", "value": ""}]),
        "exec-needing-terminal": printing(accounts["exec"][1], interactiveMode="Always"),
        "oidc": {"auth-provider": {"name": "oidc", "config": oidc}},
        "gcp": {"auth-provider": {"name": "gcp"}},
        "groups": {"as-groups": ["viewers"]},
    }
    user = {key: value for name in fields.split() for key, value in parts[name].items()}
    name = accounts[expected][0] if expected in accounts else expected
    assert await both_users(sandbox, kubeconfig_like(sandbox.kubeconfig, tmp_path / "k", user=user)) == (name, name)


async def test_a_cluster_is_trusted_when_kubectl_trusts_it(sandbox, tmp_path):
    cluster = json.loads(sandbox.kubeconfig.read_text())["clusters"][0]["cluster"]
    bundle = "# Zertifikat für uns\n".encode() + Path(sandbox.kubeconfig.with_name("ca.crt")).read_bytes()
    no_authority = {"certificate-authority": None, "certificate-authority-data": None}
    for change, works in [
        (no_authority | {"certificate-authority-data": base64.encodebytes(bundle).decode()}, True),
        (no_authority | {"insecure-skip-tls-verify": True}, True),
        (no_authority | {"insecure-skip-tls-verify": "false"}, False),
        (no_authority, False),
        ({"insecure-skip-tls-verify": True}, False),
        ({"insecure-skip-tls-verify": False, "disable-compression": True, "unknown": 1}, True),
        ({"tls-server-name": "other.example"}, False),
        ({"server": cluster["server"].replace("https", "HTTPS") + "/"}, True),
    ]:
        name = "sandbox-admin" if works else None
        path = kubeconfig_like(sandbox.kubeconfig, tmp_path / "k", cluster=change)
        assert await both_users(sandbox, path) == (name, name), change


async def test_of_a_repeated_key_the_last_counts(sandbox, tmp_path):
    files = sandbox.kubeconfig, sandbox.kubeconfig_for("carol")
    (tmp_path / "k").write_text("".join(yaml.dump(json.loads(file.read_text())) for file in files))
    assert await both_users(sandbox, tmp_path / "k") == ("carol", "carol")


NESTED_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "message"),
    [(NESTED_ALIASES + "current-context: *a20", "aliases expand"), ("a: " + "[" * 5000, "levels deep")],
    ids=["aliases", "depth"],
)
async def test_a_kubeconfig_that_expands_without_end_is_refused(sandbox, tmp_path, text, message):
    (tmp_path / "k").write_text(text)
    with pytest.raises(ConfigError, match=message):
        async with Client.connect(tmp_path / "k"):
            pass
