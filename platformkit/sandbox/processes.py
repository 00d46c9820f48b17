"""Start and stop the programs of one state folder."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import psutil

from platformkit.sandbox.binaries import PROGRAMS

CONTROL_PLANE = frozenset(PROGRAMS) - {"kubectl"}
NODE = "node"
_NODE_MODULE = "platformkit.sandbox.node.launcher"


def start(program: Path, arguments: list[str], folder: Path) -> None:
    # etcd refuses to start when one of its variables shadows a flag, and nothing here needs a proxy.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ETCD_") and "proxy" not in k.lower()}
    _detach([str(program), *arguments], environment, folder / f"{program.name}.log")


def start_node(arguments: list[str], folder: Path) -> None:
    # A privileged pod can read these variables, so they are only those that Python needs.
    environment = {k: v for k, v in os.environ.items() if k.startswith(("PATH", "HOME", "PYTHON", "LD_LIBRARY_PATH"))}
    _detach([sys.executable, "-m", _NODE_MODULE, *arguments], environment, folder / f"{NODE}.log")


def _detach(command: list[str], environment: dict[str, str], log_path: Path) -> None:
    with log_path.open("ab") as log:
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=log_path.parent,
            env=environment,
            start_new_session=True,
        ).returncode = 0  # it outlives this handle on purpose, so Python must not warn of that


def running(folder: Path) -> dict[str, psutil.Process]:
    """Found by their command lines, not by saved ids: those get lost in a crash, and reused after a reboot."""
    found = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            command = process.cmdline()
            name = _program(command)
            if name and any(f"={folder}{os.sep}" in word for word in command) and process.uids().real == os.getuid():
                found[name] = process
    return found


def _program(command: list[str]) -> str | None:
    if command[1:3] == ["-m", _NODE_MODULE]:
        return NODE
    return name if command and (name := Path(command[0]).name) in CONTROL_PLANE else None


def stop(processes: list[psutil.Process]) -> None:
    """No grace: the API server takes a minute to drain its watches, and etcd survives a kill."""
    processes = [member for process in processes for member in _with_descendants(process)]
    for process in processes:
        # The node's processes belong to other users, and end with their launcher if they cannot be signalled.
        with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process.kill()
    for _ in range(200):
        processes = [process for process in psutil.wait_procs(processes, 0.05)[1] if not _is_zombie(process)]
        if not processes:
            return


def _with_descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _is_zombie(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True
