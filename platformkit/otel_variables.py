"""The `OTEL_*` variables. A bad value is to be ignored with a warning, where OpenTelemetry's libraries raise."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator


def _matches(pattern: str) -> Callable[[str], object]:
    return lambda value: re.fullmatch(pattern, value, re.IGNORECASE | re.ASCII)


def _installed(group: str) -> Callable[[str], object]:
    def check(value: str) -> bool:
        from importlib.metadata import entry_points

        return all(name == "none" or entry_points(group=group, name=name) for name in split(value))

    return check


def _is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)


_PLUGIN = "the name of an installed plugin"
_HEADER = r"\s*[-\w!#$%&'*+.^`|~]+\s*=[ !#-+\--:<-\[\]-~]*"
# The first row whose pattern fits a variable's name gives the test of its value, and what a good value is.
_CHECKS: tuple[tuple[str, Callable[[str], object], str], ...] = (
    (r".*_LIMIT", _matches(r"\d{1,9}"), "a whole number"),
    (r"BSP_.*", _matches(r"[1-9]\d{0,8}"), "a whole number above 0"),
    (r"EXPORTER_OTLP_.*TIMEOUT", _matches(r"(?=.*[1-9])\d{1,9}(\.\d+)?"), "a number above 0"),
    (r"EXPORTER_OTLP_.*COMPRESSION", _matches("gzip|deflate|none"), "gzip, deflate or none"),
    (r"EXPORTER_OTLP_.*PROTOCOL", _matches("grpc|http/protobuf"), "grpc or http/protobuf"),
    (r"EXPORTER_OTLP_.*ENDPOINT", _matches(r"(https?://|unix:|dns:)\S+|[-\w.]+:\d+"), "a URL"),
    (r"EXPORTER_OTLP_.*HEADERS", _matches(rf"{_HEADER}(,{_HEADER})*,?"), "name=value pairs, with commas between"),
    (r"EXPORTER_OTLP_.*(CERTIFICATE|CLIENT_KEY)", _is_readable, "a readable file"),
    (r"SDK_DISABLED", _matches("true|false"), "true or false"),
    (r"PROPAGATORS", _installed("opentelemetry_propagator"), _PLUGIN),
    (r"PYTHON_CONTEXT", _installed("opentelemetry_context"), _PLUGIN),
    (r"PYTHON_TRACER_PROVIDER", _installed("opentelemetry_tracer_provider"), _PLUGIN),
    (r"PYTHON_METER_PROVIDER", _installed("opentelemetry_meter_provider"), _PLUGIN),
    (r"PYTHON_EXPORTER_.*CREDENTIAL_PROVIDER", _installed("opentelemetry_otlp_credential_provider"), _PLUGIN),
)


def split(value: str) -> list[str]:
    return [name for name in map(str.strip, value.split(",")) if name]


def unusable() -> dict[str, str | None]:
    """Each variable with a bad value, and its warning. No value is quoted: it may be a token."""
    found: dict[str, str | None] = {}
    for name in sorted(name for name in os.environ if name.startswith("OTEL_")):
        value = os.environ[name].strip()
        check = next((row for row in _CHECKS if re.fullmatch(f"OTEL_{row[0]}", name)), None)
        if not value:
            found[name] = None  # The specification reads an empty variable as unset.
        elif check and not check[1](value):
            found[name] = f"{name} is ignored; it must be {check[2]}"
    return found


@contextlib.contextmanager
def only_usable() -> Iterator[None]:
    """Hide the bad values while the SDK reads its settings. The environment is the host program's, so they go back."""
    hidden = {name: os.environ.pop(name) for name in unusable()}
    try:
        yield
    finally:
        os.environ.update(hidden)
