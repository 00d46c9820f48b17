"""The sandbox's keys, tokens and kubeconfigs."""

import json
import secrets
from collections.abc import Sequence
from pathlib import Path

from platformkit.certificates import KeyPair, issue
from platformkit.sandbox.node.addresses import API_SERVICE_IP, NODE_IP

_LOOPBACK = ["127.0.0.1", "localhost"]
_FROM_PODS = [NODE_IP, API_SERVICE_IP, *(f"kubernetes.default{end}" for end in ("", ".svc", ".svc.cluster.local"))]
_USERS = {
    "kubeconfig": ("sandbox-admin", "system:masters"),
    "controller-manager.kubeconfig": ("system:kube-controller-manager", ""),
    "scheduler.kubeconfig": ("system:kube-scheduler", ""),
}


def write_control_plane(folder: Path, server: str) -> None:
    # Three authorities, so that a certificate for one server is no good at another.
    cluster = issue("sandbox")
    etcd = issue("sandbox-etcd")
    front_proxy = issue("sandbox-front-proxy")
    pairs = {
        "ca": cluster,
        "server": issue("kube-apiserver", signer=cluster, hosts=[*_LOOPBACK, *_FROM_PODS]),
        "kubelet-client": issue("kube-apiserver-kubelet-client", signer=cluster, groups=["system:masters"]),
        "etcd-ca": etcd,
        "etcd": issue("etcd", signer=etcd, hosts=_LOOPBACK),
        "front-proxy-ca": front_proxy,
        "front-proxy": issue("front-proxy", signer=front_proxy),
        "service-accounts": issue("service-accounts"),
    }
    for name, pair in pairs.items():
        write_pair(folder / name, pair)
    rows = []
    for name, (user, group) in _USERS.items():
        token = secrets.token_urlsafe(32)
        rows.append(",".join(filter(None, (token, user, user, group))))
        write_kubeconfig(folder / name, server, folder / "ca.crt", {"token": token})
    _write_private(folder / "tokens.csv", "\n".join(rows).encode())


def write_user(folder: Path, server: str, user: str, groups: Sequence[str]) -> Path:
    """A kubeconfig that logs in by client certificate."""
    path = folder / f"user-{secrets.token_hex(6)}"
    pair = issue(user, signer=read_pair(folder / "ca"), groups=groups)
    _write_private(pem := path.with_suffix(".pem"), pair.certificate + pair.key)
    write_kubeconfig(path, server, folder / "ca.crt", {"client-certificate": str(pem), "client-key": str(pem)})
    return path


def write_kubeconfig(path: Path, server: str, authority: Path, user: dict[str, str]) -> None:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
        "clusters": [{"name": "sandbox", "cluster": {"server": server, "certificate-authority": str(authority)}}],
        "users": [{"name": "sandbox", "user": user}],
    }
    _write_private(path, json.dumps(config, indent=2).encode())


def read_pair(stem: Path) -> KeyPair:
    return KeyPair(stem.with_suffix(".crt").read_bytes(), stem.with_suffix(".key").read_bytes())


def write_pair(stem: Path, pair: KeyPair) -> None:
    _write_private(stem.with_suffix(".crt"), pair.certificate)
    _write_private(stem.with_suffix(".key"), pair.key)


def _write_private(path: Path, content: bytes) -> None:
    path.touch(0o600)
    path.write_bytes(content)
