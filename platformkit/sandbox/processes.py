"""Start and stop the programs of one state folder."""

import contextlib
import os
import subprocess
from pathlib import Path

import psutil

from platformkit.sandbox.binaries import PROGRAMS


def start(program: Path, arguments: list[str], folder: Path) -> None:
    # etcd refuses to start when one of its variables shadows a flag, and nothing here needs a proxy.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ETCD_") and "proxy" not in k.lower()}
    with (folder / f"{program.name}.log").open("ab") as log:
        subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=environment,
            start_new_session=True,
        ).returncode = 0  # it outlives this handle on purpose, so Python must not warn of that


def running(folder: Path) -> dict[str, psutil.Process]:
    """Found by their command lines, not by saved ids: those get lost in a crash, and reused after a reboot."""
    found = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            command = process.cmdline()
            name = Path(command[0]).name if command else ""
            ours = name in PROGRAMS and name != "kubectl" and any(f"={folder}{os.sep}" in word for word in command)
            if ours and process.uids().real == os.getuid():
                found[name] = process
    return found


def stop(processes: list[psutil.Process]) -> None:
    """No grace: the API server takes a minute to drain its watches, and etcd survives a kill."""
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    for _ in range(200):
        processes = [process for process in psutil.wait_procs(processes, 0.05)[1] if not _is_zombie(process)]
        if not processes:
            return


def _is_zombie(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True
