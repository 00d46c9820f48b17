"""Carrying a trace from a write to the reconcile that it causes, in an annotation."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from platformkit import telemetry
from platformkit.model import Kind, Manifest

TRACEPARENT = "platformkit.io/traceparent"
TRACE_MANAGER = "platformkit-trace"
"""Holds the annotation apart from every applier, for whom it would be a conflict or a field to remove."""

_W3C = TraceContextTextMapPropagator()


def traced(kind: Kind) -> bool:
    """Whether a write of this kind, made now, should leave its trace. Kubernetes' own kinds never do."""
    if not telemetry.tracing() or not trace.get_current_span().is_recording():
        return False
    return "." in kind.group and (not kind.group.endswith(".k8s.io") or kind.group == "gateway.networking.k8s.io")


def stamped(body: Manifest) -> Manifest:
    """A copy of an object, or of a merge patch, that names the current span."""
    carrier: dict[str, str] = {}
    _W3C.inject(carrier)
    metadata = body.get("metadata") or {}
    annotations = (metadata.get("annotations") or {}) | {TRACEPARENT: carrier["traceparent"]}
    return body | {"metadata": metadata | {"annotations": annotations}}


def links(obj: Manifest | None) -> tuple[trace.Link, ...]:
    """A link to the span that the object names, if it names a valid one."""
    text = obj["metadata"].get("annotations", {}).get(TRACEPARENT) if obj else None
    context = trace.get_current_span(_W3C.extract({"traceparent": text})).get_span_context() if text else None
    return (trace.Link(context),) if context and context.is_valid else ()


def continuing(objects: Iterable[Manifest]) -> AbstractContextManager[object]:
    """Spans in the block join the trace of the first object whose latest change no controller has answered yet."""
    for obj in objects if telemetry.tracing() else ():
        if obj.get("status", {}).get("observedGeneration") != obj["metadata"].get("generation"):
            for link in links(obj):
                return trace.use_span(trace.NonRecordingSpan(link.context))
    return nullcontext()
