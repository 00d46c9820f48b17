"""The program that contains the node. It runs in the sandbox's run folder, as three processes.

The first stays outside, as the caller: it maps the user ids and relays to the API server. Its child makes the
namespaces and becomes a user who owns nothing on this machine, so the kubelet can change no sysctl, cgroup or file.
The grandchild is process 1 inside. The first and the last each exit when the socket between them closes, and the
kernel ends every process and mount of the node with its process 1. So killing any of the three leaves nothing.
"""

import argparse
import ctypes
import functools
import os
import socket
import subprocess
import sys
from pathlib import Path

from platformkit.sandbox.node import configuration, init, relay, requirements
from platformkit.sandbox.node.addresses import TUNNEL

# CLONE_NEWNS, NEWUTS, NEWIPC, NEWUSER, NEWPID and NEWNET. Python has os.unshare only from 3.12.
_NAMESPACES = 0x20000 | 0x4000000 | 0x8000000 | 0x10000000 | 0x20000000 | 0x40000000
_PR_SET_DUMPABLE = 4


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--files", type=Path)
    parser.add_argument("--api-port", type=int)
    parser.add_argument("--gateway-port", type=int)
    flags = parser.parse_args()
    outside, inside = socket.socketpair()
    if (child := os.fork()) == 0:
        outside.close()
        _enter_namespaces(inside, flags.files, flags.api_port, flags.gateway_port)
        return
    inside.close()
    if not outside.recv(1):
        return
    _map_ids(child)
    outside.sendall(b".")
    for descriptor in socket.recv_fds(outside, 1, 1)[1]:
        relay.serve(
            socket.socket(fileno=descriptor), functools.partial(relay.to_address, ("127.0.0.1", flags.api_port))
        )
    os.waitpid(child, 0)


def _map_ids(pid: int) -> None:
    for kind in ("uid", "gid"):
        mapping = ["0", str(requirements.first_id(kind)), str(requirements.ID_COUNT)]
        if os.getuid() == 0:
            Path(f"/proc/{pid}/{kind}_map").write_text(" ".join(mapping))
        elif subprocess.run([str(requirements.find(f"new{kind}map")), str(pid), *mapping]).returncode:
            sys.exit(f"new{kind}map refused the ids in /etc/sub{kind}")


def _enter_namespaces(link: socket.socket, folder: Path, api_port: int, gateway_port: int | None) -> None:
    # Opened first: the node's user can reach nothing in the caller's folders.
    files = {path.relative_to(folder): path.open("rb") for path in folder.rglob("*") if path.is_file()}
    logs = {name: Path(f"{name}.log").open("a+b") for name in configuration.commands(gateway_port)}  # noqa: SIM115
    tunnel = socket.create_server(TUNNEL, family=socket.AF_UNIX)
    entrance = socket.create_server(("127.0.0.1", gateway_port)) if gateway_port else None
    os.chdir("/")
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(_NAMESPACES):
        sys.exit(f"cannot make namespaces: {os.strerror(ctypes.get_errno())}")
    link.sendall(b".")
    if not link.recv(1):
        return
    os.setgroups([])
    os.setresgid(0, 0, 0)
    os.setresuid(0, 0, 0)
    libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)  # changing ids turned this off, and `sandbox load` needs it to enter
    if (child := os.fork()) == 0:
        init.run(link, tunnel, files, logs, api_port, entrance)
    link.close()
    os.waitpid(child, 0)


if __name__ == "__main__":
    main()
