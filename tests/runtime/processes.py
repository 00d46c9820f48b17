import contextlib
import os
import subprocess
import sys

from tests.support.commands import ROOT


@contextlib.contextmanager
def program(kubeconfig, ns, *flags, env=None):
    """Runs program.py, and kills it if it outlives the block."""
    command = [sys.executable, "-m", "tests.runtime.program", "--kubeconfig", kubeconfig, "--namespace", ns, *flags]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | (env or {}), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
