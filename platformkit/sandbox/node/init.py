"""Process 1 of the node: it sets up mounts and the network, starts the programs, and exits when one of them does."""

import functools
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NoReturn

from platformkit.sandbox.node import configuration, relay
from platformkit.sandbox.node.addresses import HOME, NAME, NODE_IP, PATH, SERVICE_RANGE

_ENVIRONMENT = {"PATH": PATH, "HOME": str(HOME)}
# All that the node writes is in memory, so it leaves no file that belongs to its users.
_MOUNTS = [
    "mount -t proc proc /proc",
    *(f"mount -t tmpfs -o mode=755 tmpfs {folder}" for folder in ("/run", "/var/lib", "/var/log")),
    *(f"mount -t tmpfs tmpfs {folder}" for folder in ("/tmp", "/var/tmp", "/dev/shm")),
    "mount --make-rshared /",
]
# There is no route to anything but pods and Services.
_NETWORK = ["ip link set lo up", f"ip address add {NODE_IP}/32 dev lo", f"ip route add {SERVICE_RANGE} dev lo"]


def run(
    link: socket.socket,
    tunnel: socket.socket,
    files: Mapping[Path, IO[bytes]],
    logs: Mapping[str, IO[bytes]],
    api_port: int,
    entrance: socket.socket | None,
) -> NoReturn:
    """`entrance` listens on the machine's loopback, for the gateway."""
    threading.Thread(target=_exit_when_closed, args=[link], daemon=True).start()
    os.umask(0o022)
    _run_all(_MOUNTS)
    _copy(files)
    _run_all(_NETWORK)
    socket.sethostname(NAME)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")  # of this network namespace alone
    with socket.create_server((NODE_IP, api_port)) as listener:
        socket.send_fds(link, [b"."], [listener.fileno()])
    relay.serve(tunnel, relay.to_requested_address)
    gateway_port = entrance.getsockname()[1] if entrance else None
    if entrance:
        relay.serve(entrance, functools.partial(relay.to_address, (NODE_IP, entrance.getsockname()[1])))
    programs = {}
    for name, arguments in configuration.commands(gateway_port).items():
        environment = _ENVIRONMENT | {"KUBECONFIG": f"{HOME}/{name}.kubeconfig"}  # Traefik has no flag for it
        program = subprocess.Popen([name, *arguments], stdout=logs[name], stderr=logs[name], env=environment)
        programs[program.pid] = (name, program)
        if name == "containerd":
            _import_pause_image(program, logs)
    while (pid := os.wait()[0]) not in programs:
        pass  # an orphan, such as a container's shim
    _report_exit(logs, programs[pid][0])


def _report_exit(logs: Mapping[str, IO[bytes]], name: str) -> NoReturn:
    logs[name].seek(0)
    last_line = logs[name].read().decode(errors="replace").strip().rpartition("\n")[2]
    sys.exit(f"{name} exited: {last_line[-400:]}")


def _exit_when_closed(link: socket.socket) -> None:
    try:
        link.recv(1)
    finally:
        os._exit(0)


def _run_all(commands: list[str]) -> None:
    for command in commands:
        if subprocess.run(command.split(), env=_ENVIRONMENT).returncode:
            sys.exit(f"`{command}` failed")


def _copy(files: Mapping[Path, IO[bytes]]) -> None:
    for name, source in files.items():
        (HOME / name).parent.mkdir(0o700, parents=True, exist_ok=True)
        with source, (HOME / name).open("wb") as target:
            shutil.copyfileobj(source, target)
        (HOME / name).chmod(0o700)


def _import_pause_image(containerd: subprocess.Popen[bytes], logs: Mapping[str, IO[bytes]]) -> None:
    while not Path("/run/containerd/containerd.sock").exists():
        if containerd.poll() is not None:
            _report_exit(logs, "containerd")
        time.sleep(0.05)
    with (HOME / "pause.tar").open("rb") as archive:
        command = configuration.import_command()
        if subprocess.run(command, stdin=archive, stdout=subprocess.DEVNULL, env=_ENVIRONMENT).returncode:
            sys.exit("containerd cannot load an image")
