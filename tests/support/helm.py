"""The real helm, and our chart."""

import json
import os
import subprocess
import tempfile

import yaml

from charts.generate import CHART
from platformkit.sandbox.binaries import fetch

RELEASE = ("platformkit", CHART, "--namespace=platformkit-system")


def run_helm(*arguments, values=None, sandbox=None):
    program = fetch("helm", ["kubernetes-helm"]) / "helm"
    with tempfile.TemporaryDirectory() as home:
        folders = {f"HELM_{name}_HOME": home for name in ("CACHE", "CONFIG", "DATA")}
        return subprocess.run(
            [program, *arguments, *(["--values=-"] if values else [])],
            input=json.dumps(values),
            env=os.environ | folders | (sandbox.environment() if sandbox else {}),
            capture_output=True,
            text=True,
        )


def helm(*arguments, fails=False, **options):
    """What it printed, or with `fails` its error."""
    result = run_helm(*arguments, **options)
    assert bool(result.returncode) == fails, result.stderr
    return result.stderr if fails else result.stdout


def rendered(values=None, *arguments):
    """The objects that Argo CD would sync."""
    text = helm("template", *RELEASE, "--include-crds", *arguments, values=values)
    return [obj for obj in yaml.load_all(text, yaml.CSafeLoader) if obj]
