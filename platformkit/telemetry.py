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

from platformkit.errors import InputError
from platformkit.version import __version__

__all__ = ["configure", "get_logger"]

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
    """A span under the current one. Costs next to nothing while tracing is off."""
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
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    if not tracing() and (exporters := _wanted_exporters()):
        _export_spans(service, exporters)


def _wanted_exporters() -> list[str]:
    if os.getenv("OTEL_SDK_DISABLED", "").lower() == "true":
        return []
    has_endpoint = os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    names = os.getenv("OTEL_TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    return [name for name in map(str.strip, names.split(",")) if name != "none"]


def _export_spans(service: str, exporters: list[str]) -> None:
    from importlib.metadata import entry_points

    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    # The provider flushes by itself when the process exits.
    provider = TracerProvider(
        resource=Resource.create({"service.name": service}).merge(OTELResourceDetector().detect())
    )
    protocol = os.getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.getenv("OTEL_EXPORTER_OTLP_PROTOCOL")
    aliases = {"otlp": "otlp_proto_grpc" if protocol == "grpc" else "otlp_proto_http"}
    for name in (aliases.get(name, name) for name in exporters):
        found = next(iter(entry_points(group="opentelemetry_traces_exporter", name=name)), None)
        if found is None:
            raise InputError(
                f'the OTEL_* variables ask for the span exporter "{name}", which is not installed; '
                "install its package, or set OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"
            )
        # stdout is for results.
        provider.add_span_processor(
            BatchSpanProcessor(found.load()(**{"out": sys.stderr} if name == "console" else {}))
        )
    trace.set_tracer_provider(provider)
