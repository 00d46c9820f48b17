"""Logs and traces. Nothing is configured until a program calls `configure`."""

import logging
import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Literal

import structlog
from opentelemetry import trace
from opentelemetry.util.types import AttributeValue
from structlog.typing import EventDict, Processor, WrappedLogger

from platformkit import otel_variables
from platformkit.version import __version__

__all__ = ["configure", "get_logger"]

# A bad value in one of these would fail the import of platformkit, before a program could call `configure`.
for _warning in otel_variables.drop_invalid(("OTEL_PROPAGATORS", "OTEL_PYTHON_TRACER_PROVIDER")):
    logging.getLogger(__name__).warning(_warning)

_tracer = trace.get_tracer("platformkit", __version__)
_NO_SPAN = nullcontext(trace.INVALID_SPAN)


def tracing() -> bool:
    """Whether anyone, we or the host program, has set a tracer provider."""
    return trace._TRACER_PROVIDER is not None  # the public getter reads os.environ on each call


def span(
    name: str,
    attributes: Mapping[str, AttributeValue] | None = None,
    *,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    links: tuple[trace.Link, ...] = (),
) -> AbstractContextManager[trace.Span]:
    """A span under the current one. Does nothing while tracing is off."""
    if not tracing():
        return _NO_SPAN
    return _tracer.start_as_current_span(name, kind=kind, attributes=attributes, links=links)


def _add_trace_ids(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    context = trace.get_current_span().get_span_context()
    if context.is_valid:
        event["trace_id"] = trace.format_trace_id(context.trace_id)
        event["span_id"] = trace.format_span_id(context.span_id)
    return event


def get_logger(name: str) -> structlog.stdlib.BoundLogger:
    """A structlog logger whose lines carry the trace id, and go wherever the host program's `logging` sends them."""
    processors: list[Processor] = [
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        _add_trace_ids,
        structlog.processors.format_exc_info,
        structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
    ]
    return structlog.stdlib.BoundLogger(logging.getLogger(name), processors, {})


def configure(
    service: str = "platformkit", *, level: str = "info", log_format: Literal["text", "json"] = "text"
) -> None:
    """Send logs to stderr, and export spans if the standard `OTEL_*` variables ask for it."""
    renderer: Processor = (
        structlog.processors.JSONRenderer()
        if log_format == "json"
        # The default formatter prints local variables, which may hold a token.
        else structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[_add_trace_ids, structlog.processors.format_exc_info],
            processors=[
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                renderer,
            ],
        )
    )
    handler.addFilter(_without_sdk_traceback)
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    log = get_logger(__name__)
    for warning in otel_variables.drop_invalid():
        log.warning(warning)
    if not tracing() and (exporters := _wanted_exporters()):
        try:
            _export_spans(service, exporters)
        except Exception as error:  # Exporters are plugins, with variables and errors of their own.
            log.warning(f"tracing is off: the SDK raised {type(error).__name__}; check the OTEL_* variables")


def _without_sdk_traceback(record: logging.LogRecord) -> bool:
    """The SDK logs a traceback for a bad setting or a collector that is away, and its message says enough."""
    if record.name.startswith("opentelemetry."):
        record.exc_info = None
    return True


def _wanted_exporters() -> list[str]:
    """The entry points' names."""
    if os.getenv("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    has_endpoint = os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    names = os.getenv("OTEL_TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    protocol = os.getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.getenv("OTEL_EXPORTER_OTLP_PROTOCOL", "")
    otlp = "otlp_proto_grpc" if protocol.strip().lower() == "grpc" else "otlp_proto_http"
    return [otlp if name == "otlp" else name for name in otel_variables.split(names.lower()) if name != "none"]


def _export_spans(service: str, names: list[str]) -> None:
    from importlib.metadata import entry_points

    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    exporters = []
    for name in names:
        if found := next(iter(entry_points(group="opentelemetry_traces_exporter", name=name)), None):
            # stdout is for results.
            exporters.append(found.load()(**{"out": sys.stderr} if name == "console" else {}))
        else:
            get_logger(__name__).warning(
                f"the OTEL_* variables ask for the span exporter {name!r}, which is not installed; "
                "install its package, or set OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"
            )
    if not exporters:
        return
    # The provider flushes by itself when the process exits.
    provider = TracerProvider(
        resource=Resource.create({"service.name": service}).merge(OTELResourceDetector().detect())
    )
    for exporter in exporters:
        provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
