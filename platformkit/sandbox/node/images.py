"""Run a program inside the running node, and load an image archive into it."""

import platform
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from platformkit.errors import InputError
from platformkit.sandbox import processes
from platformkit.sandbox.extra import SandboxError
from platformkit.sandbox.node import archives, configuration, requirements
from platformkit.sandbox.node.addresses import PATH


def in_node(run: Path, *words: str) -> list[str]:
    """A command line that runs `words` as the node's root, with its network and files."""
    launcher = processes.running(run).get(processes.NODE)
    if not launcher or not (children := launcher.children()):
        raise SandboxError("the node is not running; start it with `platformkit sandbox up --node`")
    pid = children[0].pid
    namespaces = [f"--target={pid}", "--user", "--mount", "--net", f"--pid=/proc/{pid}/ns/pid_for_children"]
    return [requirements.find("nsenter") or "nsenter", *namespaces, "/usr/bin/env", "-i", f"PATH={PATH}", *words]


def load(run: Path, archive: IO[bytes], label: str) -> list[str]:
    """Returns the names that pods can use."""
    with tempfile.TemporaryFile(dir=run) as given, tempfile.TemporaryFile(dir=run) as plain:
        shutil.copyfileobj(archive, given)  # it may be a pipe
        given.seek(0)
        names = archives.decompress(given, plain, label)
        _try_out(run, plain, label)
        _import(run, plain, label, "k8s.io")
    loaded = []
    for name in names:
        # podman puts localhost/ before a short name, and still finds the image without it.
        for alias in dict.fromkeys(map(archives.full_name, (name, name.removeprefix("localhost/")))):
            if alias != name:
                _ctr(run, "k8s.io", "images", "tag", "--force", name, alias)
            loaded.append(alias.removeprefix("docker.io/").removeprefix("library/"))
    return list(dict.fromkeys(loaded))


def _try_out(run: Path, archive: IO[bytes], label: str) -> None:
    """containerd names an image before it unpacks it, so a damaged one would replace a good one of the same name."""
    namespace = f"trial-{secrets.token_hex(4)}"
    try:
        _import(run, archive, label, namespace)
    finally:
        if names := _ctr(run, namespace, "images", "list", "--quiet").split():
            _ctr(run, namespace, "images", "remove", "--sync", *names)


def _import(run: Path, archive: IO[bytes], label: str, namespace: str) -> None:
    archive.seek(0)
    command = in_node(run, *configuration.import_command(namespace))
    result = subprocess.run(command, stdin=archive, capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2].removeprefix("ctr: ")
        raise InputError(
            f"containerd cannot load {label} ({cause!r}); it is damaged, or not for linux on {platform.machine()}: "
            "build and save the image again"
        )


def _ctr(run: Path, namespace: str, *arguments: str) -> str:
    command = in_node(run, "ctr", f"--namespace={namespace}", *arguments)
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        raise SandboxError(f"containerd failed: {result.stderr.strip()}")
    return result.stdout
