"""The control plane's keys, kubeconfigs and command lines."""

import json
import secrets
from pathlib import Path

from platformkit.certificates import KeyPair, issue

_LOOPBACK = ["127.0.0.1", "localhost"]
_USERS = {
    "kubeconfig": ("sandbox-admin", "system:masters"),
    "controller-manager.kubeconfig": ("system:kube-controller-manager", ""),
    "scheduler.kubeconfig": ("system:kube-scheduler", ""),
}


def write_credentials(folder: Path, server: str) -> None:
    def save(name: str, pair: KeyPair) -> KeyPair:
        write_private(folder / f"{name}.crt", pair.certificate)
        write_private(folder / f"{name}.key", pair.key)
        return pair

    # Three authorities, so that a certificate for one door opens no other.
    save("server", issue("kube-apiserver", signer=save("ca", issue("sandbox")), hosts=_LOOPBACK))
    save("etcd", issue("etcd", signer=save("etcd-ca", issue("sandbox-etcd")), hosts=_LOOPBACK))
    save("front-proxy", issue("front-proxy", signer=save("front-proxy-ca", issue("sandbox-front-proxy"))))
    save("service-accounts", issue("service-accounts"))
    rows = []
    for name, (user, group) in _USERS.items():
        token = secrets.token_urlsafe(32)
        rows.append(",".join(filter(None, (token, user, user, group))))
        write_kubeconfig(folder / name, server, folder / "ca.crt", {"token": token})
    write_private(folder / "tokens.csv", "\n".join(rows).encode())


def write_kubeconfig(path: Path, server: str, authority: Path, user: dict[str, str]) -> None:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
        "clusters": [{"name": "sandbox", "cluster": {"server": server, "certificate-authority": str(authority)}}],
        "users": [{"name": "sandbox", "user": user}],
    }
    write_private(path, json.dumps(config, indent=2).encode())


def write_private(path: Path, content: bytes) -> None:
    path.touch(0o600)
    path.write_bytes(content)


def arguments(folder: Path, ports: list[int]) -> dict[str, list[str]]:
    """Each program's flags, in the order of starting. None holds a secret: any local user can read them."""
    api, etcd, peer = ports[0], f"https://127.0.0.1:{ports[1]}", f"https://127.0.0.1:{ports[2]}"
    etcd_tls = {
        "cert-file": folder / "etcd.crt",
        "key-file": folder / "etcd.key",
        "trusted-ca-file": folder / "etcd-ca.crt",
        "client-cert-auth": "true",
    }
    # The default of 20 requests a second makes every test wait for quota status.
    follower = {"secure-port": 0, "leader-elect": "false", "kube-api-qps": 500, "kube-api-burst": 1000}
    flags: dict[str, dict[str, object]] = {
        "etcd": {
            "data-dir": folder / "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            **etcd_tls,
            **{f"peer-{flag}": value for flag, value in etcd_tls.items()},
        },
        "kube-apiserver": {
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",  # it refuses to advertise loopback
            "secure-port": api,
            "tls-cert-file": folder / "server.crt",
            "tls-private-key-file": folder / "server.key",
            "etcd-servers": etcd,
            "etcd-cafile": folder / "etcd-ca.crt",
            "etcd-certfile": folder / "etcd.crt",
            "etcd-keyfile": folder / "etcd.key",
            "watch-cache": "false",  # it needs a newer etcd than conda-forge has on every platform
            "anonymous-auth": "false",
            "token-auth-file": folder / "tokens.csv",
            "client-ca-file": folder / "ca.crt",
            "authorization-mode": "Node,RBAC",
            "allow-privileged": "true",  # as on a real cluster; else a missing guard would look like a refusal
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": folder / "service-accounts.crt",
            "service-account-signing-key-file": folder / "service-accounts.key",
            "service-cluster-ip-range": "10.96.0.0/16",
            "requestheader-client-ca-file": folder / "front-proxy-ca.crt",
            "requestheader-allowed-names": "front-proxy",
            "requestheader-username-headers": "X-Remote-User",
            "requestheader-group-headers": "X-Remote-Group",
            "requestheader-extra-headers-prefix": "X-Remote-Extra-",
            "proxy-client-cert-file": folder / "front-proxy.crt",
            "proxy-client-key-file": folder / "front-proxy.key",
        },
        "kube-controller-manager": {
            **follower,
            "kubeconfig": folder / "controller-manager.kubeconfig",
            # As on a real cluster; else a policy that wedges a controller would look fine.
            "use-service-account-credentials": "true",
            "service-account-private-key-file": folder / "service-accounts.key",
            "root-ca-file": folder / "ca.crt",
            # No kubelet reports in, so this one would taint every Node as unreachable.
            "controllers": "*,-node-lifecycle-controller",
            "flex-volume-plugin-dir": folder / "volume-plugins",
        },
        "kube-scheduler": {**follower, "kubeconfig": folder / "scheduler.kubeconfig"},
    }
    return {name: [f"--{flag}={value}" for flag, value in given.items()] for name, given in flags.items()}
