"""The node's programs, keys, configuration files and command lines: one folder, which becomes its /run/node."""

import json
from pathlib import Path

from platformkit.certificates import issue
from platformkit.sandbox import credentials
from platformkit.sandbox.node import archives, gateway, requirements
from platformkit.sandbox.node.addresses import (
    DNS_HEALTH_PORT,
    HOME,
    NAME,
    NODE_IP,
    POD_RANGE,
    PROXY_HEALTH_PORT,
)

_COMMANDS = {
    "containerd": [f"--config={HOME}/containerd.toml"],
    "kubelet": [f"--config={HOME}/kubelet.json", f"--kubeconfig={HOME}/kubelet.kubeconfig", f"--node-ip={NODE_IP}"],
    "kube-proxy": [f"--config={HOME}/kube-proxy.json"],
    "coredns": [f"-conf={HOME}/Corefile"],
}
# Kubernetes has roles for the kubelet and kube-proxy, and none for DNS.
DNS_RIGHTS = [
    [
        *("create", "clusterrole", "system:coredns", "--verb=list,watch"),
        "--resource=namespaces,services,endpoints,endpointslices.discovery.k8s.io",
    ],
    ["create", "clusterrolebinding", "system:coredns", "--clusterrole=system:coredns", "--user=system:coredns"],
]
# The guards know a kubelet by its identity, so it has the one that it has on a real cluster.
_USERS = {
    "kubelet": (f"system:node:{NAME}", ["system:nodes"]),
    "kube-proxy": ("system:kube-proxy", []),
    "coredns": ("system:coredns", []),
    gateway.PROGRAM: (f"system:{gateway.PROGRAM}", []),
}
_PAUSE_IMAGE = "localhost/pause:1"


def commands(gateway_port: int | None) -> dict[str, list[str]]:
    """In the order of starting."""
    return _COMMANDS | ({gateway.PROGRAM: gateway.arguments(gateway_port)} if gateway_port else {})


def import_command(namespace: str = "k8s.io") -> list[str]:
    """Reads an image archive from standard input. The kubelet sees the images in containerd's namespace k8s.io."""
    return ["ctr", f"--namespace={namespace}", "images", "import", f"--snapshotter={_snapshotter()}", "-"]


def write(run: Path, programs: dict[str, Path], api_port: int, version: str) -> None:
    folder = run / "node"
    for name in ("bin", "cni"):
        (folder / name).mkdir(parents=True)
    for name, path in programs.items():
        (folder / "bin" / name).symlink_to(path)
    _write_credentials(run, folder, f"https://{NODE_IP}:{api_port}")
    files = {
        "containerd.toml": _containerd(),
        "kubelet.json": json.dumps(_kubelet()),
        "kube-proxy.json": json.dumps(_kube_proxy(version)),
        "cni/pods.conflist": json.dumps(_pod_network()),
        "Corefile": _corefile(),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    # Every pod needs a container that holds its namespaces, and no image can be pulled.
    sleep = archives.with_libraries(Path("/bin/sleep"))
    archives.write(
        folder / "pause.tar", _PAUSE_IMAGE, sleep, {"Entrypoint": ["/bin/sleep", "infinity"], "User": "65535"}
    )


def _write_credentials(run: Path, folder: Path, server: str) -> None:
    """The authority's key stays outside, so the node can log in as nobody else."""
    authority = credentials.read_pair(run / "ca")
    (folder / "ca.crt").write_bytes(authority.certificate)
    credentials.write_pair(folder / "serving", issue("kubelet", signer=authority, hosts=[NODE_IP, NAME]))
    for name, (user, groups) in _USERS.items():
        credentials.write_pair(folder / name, issue(user, signer=authority, groups=groups))
        login = {"client-certificate": f"{HOME}/{name}.crt", "client-key": f"{HOME}/{name}.key"}
        credentials.write_kubeconfig(folder / f"{name}.kubeconfig", server, HOME / "ca.crt", login)


def _snapshotter() -> str:
    # An overlay needs extended attributes, which tmpfs has since Linux 6.6. `native` copies the image instead.
    return "overlayfs" if requirements.kernel() >= (6, 6) else "native"


def _containerd() -> str:
    return f"""\
version = 2
imports = []
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{_PAUSE_IMAGE}"
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "{_snapshotter()}"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "{HOME}/bin"
conf_dir = "{HOME}/cni"
"""


def _kubelet() -> dict[str, object]:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": NODE_IP,
        "authentication": {"anonymous": {"enabled": False}, "x509": {"clientCAFile": f"{HOME}/ca.crt"}},
        "authorization": {"mode": "Webhook"},
        "readOnlyPort": 0,
        "healthzPort": 0,
        "tlsCertFile": f"{HOME}/serving.crt",
        "tlsPrivateKeyFile": f"{HOME}/serving.key",
        "clusterDNS": [NODE_IP],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        # It has no cgroup and no sysctl of the machine to write to.
        "featureGates": {"KubeletInUserNamespace": True},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failCgroupV1": False,
        "failSwapOn": False,
        "makeIPTablesUtilChains": False,
        "volumePluginDir": "/var/lib/kubelet/volume-plugins",
        # The machine's other work must not evict pods, and a deleted image could not be pulled again.
        "evictionHard": {"memory.available": "1Mi"},
        "volumeStatsAggPeriod": "5s",  # so that a test need not wait a minute for an eviction
        "imageGCHighThresholdPercent": 100,
    }


def _kube_proxy(version: str) -> dict[str, object]:
    return {
        "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
        "kind": "KubeProxyConfiguration",
        "clientConnection": {"kubeconfig": f"{HOME}/kube-proxy.kubeconfig"},
        "mode": "nftables",
        "clusterCIDR": POD_RANGE,
        "healthzBindAddress": f"{NODE_IP}:{PROXY_HEALTH_PORT}",
        "conntrack": {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"},
        "featureGates": {"KubeletInUserNamespace": True} | ({"NFTablesProxyMode": True} if version < "1.31" else {}),
    }


def _pod_network() -> dict[str, object]:
    """Routed, not bridged: Services on a bridge need the br_netfilter module, which only root can load."""
    addresses = {"type": "host-local", "subnet": POD_RANGE, "routes": [{"dst": "0.0.0.0/0"}]}
    return {"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": addresses}]}


def _corefile() -> str:
    return f"""\
.:53 {{
    bind {NODE_IP}
    ready {NODE_IP}:{DNS_HEALTH_PORT}
    kubernetes cluster.local in-addr.arpa {{
        kubeconfig {HOME}/coredns.kubeconfig sandbox
        pods insecure
    }}
}}
"""
