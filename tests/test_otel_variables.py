"""A bad value in an OTEL_* variable gives a warning, and the command still does its work."""

import os
import subprocess
import sys

import pytest
from opentelemetry import environment_variables as api
from opentelemetry.sdk import environment_variables as sdk

from tests.support.commands import ROOT, run_cli

NAMES = {name for module in (api, sdk) for name in vars(module).values() if str(name).startswith("OTEL_")}


def nodes(variables):
    result = run_cli("nodes", "list", "-f", ROOT / "examples" / "gpu-nodes.yaml", env=variables)
    assert "workstation" in result.stdout
    return result.stderr


@pytest.mark.parametrize("value", ["s3cret value", "-1", ""])
def test_a_command_works_with_every_variable_bad(value):
    assert "Traceback" not in nodes(dict.fromkeys(NAMES, value) | {"OTEL_TRACES_EXPORTER": "console"})


def test_an_exporter_that_is_not_installed_is_named_and_the_others_are_used():
    printed = nodes({"OTEL_TRACES_EXPORTER": "Console,pigeon"})
    assert '"name": "platformkit nodes list"' in printed and "'pigeon', which is not installed" in printed


def test_a_header_that_cannot_be_parsed_is_not_printed():
    bad = {"OTEL_EXPORTER_OTLP_HEADERS": "Bearer s3cret", "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "Bearer s3cret"}
    printed = nodes(bad | {"OTEL_TRACES_EXPORTER": "otlp", "OTEL_TRACES_SAMPLER": "always_off"})
    assert "s3cret" not in printed and "a header in the OTEL_* variables is ignored" in printed


def test_settings_that_contradict_each_other_turn_tracing_off():
    sizes = {"OTEL_BSP_MAX_QUEUE_SIZE": "1", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "2"}
    assert "tracing is off" in nodes(sizes | {"OTEL_TRACES_EXPORTER": "console"})


def test_the_library_works_with_a_propagator_that_is_not_installed_and_leaves_the_environment_as_it_was():
    program = """
import os
before = dict(os.environ)
from platformkit import Client, telemetry
from platformkit.client.tracing import headers
assert dict(os.environ) == before
telemetry.configure("host")
with telemetry.span("work"):
    assert "traceparent" in headers()
assert dict(os.environ) == before
"""
    bad = {"OTEL_PROPAGATORS": "pigeon", "OTEL_TRACES_EXPORTER": "console"}
    result = subprocess.run([sys.executable, "-c", program], env=os.environ | bad, capture_output=True, text=True)
    assert result.returncode == 0 and result.stderr.count("is ignored") == 1, result.stderr
