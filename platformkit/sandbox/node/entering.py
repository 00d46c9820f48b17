"""Run a program inside the running node."""

from pathlib import Path

from platformkit.sandbox import processes
from platformkit.sandbox.extra import SandboxError
from platformkit.sandbox.node import requirements
from platformkit.sandbox.node.addresses import PATH


def command(run: Path, *words: str) -> list[str]:
    """A command line that runs `words` as the node's root, with its network and files."""
    launcher = processes.running(run).get(processes.NODE)
    if not launcher or not (children := launcher.children()):
        raise SandboxError("the node is not running; start it with `platformkit sandbox up --node`")
    pid = children[0].pid
    namespaces = [f"--target={pid}", "--user", "--mount", "--net", f"--pid=/proc/{pid}/ns/pid_for_children"]
    return [requirements.find("nsenter") or "nsenter", *namespaces, "/usr/bin/env", "-i", f"PATH={PATH}", *words]
