"""Carrying a trace to the API server in a header, and from a write to the reconcile that it causes in an annotation.

The annotation rides only on a write that is known to change the object. On any other it would turn a no-op into a
change. OpenTelemetry is imported only once tracing is known to be on.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeGuard

from platformkit import telemetry
from platformkit.model import Kind, Manifest

if TYPE_CHECKING:
    from opentelemetry.trace import Link, Span

TRACEPARENT = "platformkit.io/traceparent"

reconciling = ContextVar("reconciling", default=False)
"""True in a traced reconcile."""


def request_span(method: str) -> AbstractContextManager[Span]:
    if not telemetry.tracing():
        return telemetry.span(method)
    from opentelemetry.trace import SpanKind

    return telemetry.span(method, kind=SpanKind.CLIENT)


def headers() -> dict[str, str]:
    """What lets the API server join the current trace."""
    carrier: dict[str, str] = {}
    if telemetry.tracing():
        telemetry.propagator().inject(carrier)
    return carrier


def traced(kind: Kind) -> bool:
    """Whether a write of this kind, made now, may leave its trace. Kubernetes' own kinds never do."""
    if not telemetry.tracing():
        return False
    from opentelemetry import trace

    custom = "." in kind.group and (not kind.group.endswith(".k8s.io") or kind.group == "gateway.networking.k8s.io")
    return custom and trace.get_current_span().is_recording()


def is_edit(patch: object) -> TypeGuard[Manifest]:
    """Whether a patch was worked out from the object as it is, and changes more than its metadata and status."""
    # The server may still undo the change, and a reconcile that repeats it would then wake itself for ever.
    if not isinstance(patch, dict) or reconciling.get():
        return False
    if not isinstance(metadata := patch.get("metadata"), dict):
        return False
    clears_annotations = metadata.get("annotations", {}) is None
    content = patch.keys() - {"apiVersion", "kind", "metadata", "status"}
    return bool(content and metadata.get("resourceVersion") and not clears_annotations)


def stamped(body: Manifest, traceparent: str | None = None) -> Manifest:
    """A copy of an object, or of a merge patch, that names the current span, or this one."""
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(carrier)
    metadata = body.get("metadata") or {}
    annotations = metadata.get("annotations") or {}
    if not isinstance(annotations, dict):  # the server says what is wrong, as it does untraced
        return body
    annotations = annotations | {TRACEPARENT: traceparent or carrier["traceparent"]}
    return body | {"metadata": metadata | {"annotations": annotations}}


def links(obj: Manifest | None) -> tuple[Link, ...]:
    """A link to the span that the object names, if it names a valid one."""
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    text = obj["metadata"].get("annotations", {}).get(TRACEPARENT) if obj else None
    if not text:
        return ()
    context = trace.get_current_span(TraceContextTextMapPropagator().extract({"traceparent": text})).get_span_context()
    return (trace.Link(context),) if context.is_valid else ()


def continuing(objects: Iterable[Manifest]) -> AbstractContextManager[object]:
    """Spans in the block join the trace of the first object whose traced change no controller has answered yet."""
    if not telemetry.tracing():
        return nullcontext()
    from opentelemetry import trace

    for obj in objects:
        generation = obj["metadata"].get("generation")
        for link in links(obj):
            # A later write that left no trace keeps the annotation, and is no part of that trace.
            written_at = _generations(link.context.span_id).setdefault(obj["metadata"].get("uid"), generation)
            if written_at == generation != obj.get("status", {}).get("observedGeneration"):
                return trace.use_span(trace.NonRecordingSpan(link.context))
    return nullcontext()


@functools.lru_cache(maxsize=10_000)
def _generations(span_id: int) -> dict[str | None, int | None]:
    """By uid, the generation at which an object was first seen to name this span."""
    return {}


def with_trace(body: Manifest, live: Manifest | None, manager: str) -> Manifest:
    if live is None:
        return stamped(body)
    holders = {
        (entry["manager"], entry["operation"])
        for entry in live["metadata"].get("managedFields", ())
        if f"f:{TRACEPARENT}" in entry["fieldsV1"].get("f:metadata", {}).get("f:annotations", {})
    }
    if holders - {(manager, "Apply")}:
        return body
    if not _is_within({key: part for key, part in body.items() if key not in ("metadata", "status")}, live):
        return stamped(body)
    # Leaving our own annotation out would remove it, which is a change too.
    return stamped(body, live["metadata"]["annotations"][TRACEPARENT]) if holders else body


def _is_within(wanted: object, live: object) -> bool:
    if isinstance(wanted, dict) and isinstance(live, dict):
        return all(_is_within(part, live.get(key)) for key, part in wanted.items())
    if isinstance(wanted, list) and isinstance(live, list):
        return all(any(_is_within(item, other) for other in live) for item in wanted)
    return wanted == live
