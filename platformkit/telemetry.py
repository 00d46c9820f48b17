"""Logs and traces. Nothing is configured until a program calls `configure`.

structlog loads with the first line that is logged, and OpenTelemetry only if tracing is on: together they would be a
large part of every command's start.
"""

from __future__ import annotations

import contextlib
import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal, cast

from platformkit.version import __version__

if TYPE_CHECKING:
    from opentelemetry.propagators.textmap import TextMapPropagator
    from opentelemetry.trace import Link, Span, SpanKind, Tracer
    from opentelemetry.util.types import AttributeValue
    from structlog.stdlib import BoundLogger, ProcessorFormatter
    from structlog.typing import EventDict, Processor, WrappedLogger

__all__ = ["configure", "get_logger"]

_tracer: Tracer | None = None
_cannot_load_provider = False
_expected: ContextVar[tuple[type[Exception], ...]] = ContextVar("expected", default=())


class _NoSpan:
    """Takes any call of a span's, and records nothing."""

    def is_recording(self) -> bool:
        return False

    def set_attribute(self, key: str, value: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **options: None


_NO_SPAN = contextlib.nullcontext(cast("Span", _NoSpan()))
_NOTHING = contextlib.nullcontext()


def tracing() -> bool:
    """Whether anyone, we or the host program, has set a tracer provider."""
    return (trace := _loaded_api()) is not None and _has_provider(trace)


def _loaded_api() -> Any:
    """`opentelemetry.trace`, if anyone has imported it. It can log while it is only half imported."""
    trace = sys.modules.get("opentelemetry.trace")
    return trace if hasattr(trace, "get_tracer_provider") else None


def _has_provider(trace: Any) -> bool:
    global _cannot_load_provider
    try:
        return not (_cannot_load_provider or isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider))
    except Exception:  # OTEL_PYTHON_TRACER_PROVIDER names one that is not installed, which has been logged
        _cannot_load_provider = True
        return False


def _our_tracer() -> Tracer:
    global _tracer
    if _tracer is None:
        from opentelemetry import trace

        _tracer = trace.get_tracer("platformkit", __version__)
    return _tracer


def propagator() -> TextMapPropagator:
    """The host program's, or W3C's if OTEL_PROPAGATORS names one that is not installed."""
    return _global_propagator()()


@functools.cache
def _global_propagator() -> Callable[[], TextMapPropagator]:
    try:
        from opentelemetry.propagate import get_global_textmap
    except ValueError:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        get_logger(__name__).warning("OTEL_PROPAGATORS is ignored; it names a propagator that is not installed")
        return TraceContextTextMapPropagator
    return get_global_textmap


def span(
    name: str,
    attributes: Mapping[str, AttributeValue] | None = None,
    *,
    kind: SpanKind | None = None,
    links: tuple[Link, ...] = (),
) -> contextlib.AbstractContextManager[Span]:
    """A span under the current one. Does nothing while tracing is off."""
    return _span(name, attributes, kind, links) if tracing() else _NO_SPAN


@contextlib.contextmanager
def _span(
    name: str, attributes: Mapping[str, AttributeValue] | None, kind: SpanKind | None, links: tuple[Link, ...]
) -> Iterator[Span]:
    from opentelemetry import trace

    started = _our_tracer().start_span(name, kind=kind or trace.SpanKind.INTERNAL, attributes=attributes, links=links)
    with trace.use_span(started, end_on_exit=True, record_exception=False, set_status_on_exception=False):
        try:
            yield started
        except Exception as error:
            if not isinstance(error, _expected.get()):
                started.record_exception(error)
                fail(f"{type(error).__name__}: {error}")
            raise


def expecting(*errors: type[Exception]) -> contextlib.AbstractContextManager[None]:
    """In the block these errors are answers, such as "there is none", and mark no span as failed."""
    return _expecting(errors) if errors and tracing() else _NOTHING


@contextlib.contextmanager
def _expecting(errors: tuple[type[Exception], ...]) -> Iterator[None]:
    token = _expected.set(_expected.get() + errors)
    try:
        yield
    finally:
        _expected.reset(token)


@contextlib.contextmanager
def serving(name: str, headers: Mapping[str, str]) -> Iterator[None]:
    """A span for a request that has come in: in the caller's trace if the headers name one, or else in its own."""
    if not tracing():
        yield
        return
    from opentelemetry import context, trace

    token = context.attach(propagator().extract(headers, context.Context()))
    try:
        with _span(name, None, trace.SpanKind.SERVER, ()):
            yield
    finally:
        context.detach(token)


def describe(attributes: Mapping[str, AttributeValue | None]) -> None:
    """Add to the current span those attributes that have a value."""
    if tracing():
        from opentelemetry import trace

        given = {name: value for name, value in attributes.items() if value is not None and value != ""}
        trace.get_current_span().set_attributes(given)


def event(name: str, attributes: Mapping[str, AttributeValue]) -> None:
    """Add an event to the current span."""
    if tracing():
        from opentelemetry import trace

        trace.get_current_span().add_event(name, attributes)


def fail(description: str) -> None:
    """Mark the current span as failed."""
    if tracing():
        from opentelemetry import trace

        trace.get_current_span().set_status(trace.StatusCode.ERROR, description)


def _add_trace_ids(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    if trace := _loaded_api():
        context = trace.get_current_span().get_span_context()
        if context.is_valid:
            event["trace_id"] = trace.format_trace_id(context.trace_id)
            event["span_id"] = trace.format_span_id(context.span_id)
    return event


class _LazyLogger:
    def __init__(self, name: str) -> None:
        self._standard = logging.getLogger(name)

    @functools.cached_property
    def _bound(self) -> BoundLogger:
        import structlog

        processors: list[Processor] = [
            structlog.stdlib.filter_by_level,
            structlog.contextvars.merge_contextvars,
            _add_trace_ids,
            structlog.processors.format_exc_info,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ]
        return structlog.stdlib.BoundLogger(self._standard, processors, {})

    def info(self, *arguments: Any, **fields: Any) -> None:
        if self._standard.isEnabledFor(logging.INFO):  # a line that nobody will see loads nothing
            self._bound.info(*arguments, **fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # asked by tools that inspect or copy a module's values
            raise AttributeError(name)
        return getattr(self._bound, name)


def get_logger(name: str) -> BoundLogger:
    """A structlog logger whose lines carry the trace id, and go wherever the host program's `logging` sends them."""
    return cast("BoundLogger", _LazyLogger(name))


class _LazyFormatter(logging.Formatter):
    def __init__(self, log_format: Literal["text", "json"]) -> None:
        super().__init__()
        self._log_format = log_format

    @functools.cached_property
    def _formatter(self) -> ProcessorFormatter:
        import structlog

        renderer: Processor = (
            structlog.processors.JSONRenderer()
            if self._log_format == "json"
            # The default formatter prints local variables, which may hold a token.
            else structlog.dev.ConsoleRenderer(
                colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
            )
        )
        return structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[_add_trace_ids, structlog.processors.format_exc_info],
            processors=[
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                renderer,
            ],
        )

    def format(self, record: logging.LogRecord) -> str:
        return self._formatter.format(record)


def configure(
    service: str = "platformkit", *, level: str = "info", log_format: Literal["text", "json"] = "text"
) -> None:
    """Send logs to stderr, and export spans if the standard `OTEL_*` variables ask for it."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LazyFormatter(log_format))
    handler.addFilter(_without_sdk_details)
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    try:
        if not tracing() and (exporters := _wanted_exporters()):
            _export_spans(service, exporters)
    except Exception as error:  # The SDK and its exporters read the variables, and raise errors of their own.
        get_logger(__name__).warning(
            f"tracing is off: the SDK raised {type(error).__name__}; check the OTEL_* variables"
        )


def _without_sdk_details(record: logging.LogRecord) -> bool:
    """The SDK logs a traceback for a collector that is away, and quotes a header that it cannot parse: a token."""
    if record.name.startswith("opentelemetry."):
        record.exc_info = None
    if record.name == "opentelemetry.util.re":
        record.msg, record.args = "a header in the OTEL_* variables is ignored; write it as name=value", ()
    return True


def _wanted_exporters() -> list[str]:
    """The entry points' names."""
    if os.getenv("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    has_endpoint = os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    names = os.getenv("OTEL_TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    protocol = os.getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.getenv("OTEL_EXPORTER_OTLP_PROTOCOL", "")
    otlp = "otlp_proto_grpc" if protocol.strip().lower() == "grpc" else "otlp_proto_http"
    return [
        otlp if name == "otlp" else name
        for name in map(str.strip, names.lower().split(","))
        if name not in ("", "none")
    ]


def _export_spans(service: str, names: list[str]) -> None:
    from importlib.metadata import entry_points

    from opentelemetry import trace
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
