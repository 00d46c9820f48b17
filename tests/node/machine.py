"""What the node's tests need of this machine, and a way into the node."""

import os
import subprocess

import pytest

from platformkit.sandbox.node import requirements
from platformkit.sandbox.node.images import in_node as node_command
from tests.support import images
from tests.support.controller import scrape


def cannot_run(reason):
    """Skips the test. In CI it fails instead, so that these tests cannot stop running unnoticed."""
    if os.getenv("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require_node():
    missing = requirements.missing()
    if not images.BUSYBOX_PROGRAM.exists():
        missing.append(f"a static BusyBox at {images.BUSYBOX_PROGRAM}: run `make test`")
    if missing:
        cannot_run(f"this machine lacks {'; '.join(missing)}")


def in_node(sandbox, *command, input=""):
    """Run a program, such as `nft` or `ip`, as the node's root and in its network. Returns what it printed."""
    words = node_command(sandbox.kubeconfig.parent, *command)
    result = subprocess.run(words, input=input, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout


def metrics_of(sandbox, target, token):
    """By a port-forward, as the API server's proxy passes no token on."""
    command = ["kubectl", "-n", "platformkit-system", "port-forward", target, ":8080"]
    environment = os.environ | sandbox.environment()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as forward:
        try:
            return scrape(forward.stdout.readline().split()[2], token)[1]
        finally:
            forward.kill()
