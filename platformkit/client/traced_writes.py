"""Deciding whether a write may leave its trace on an object, and leaving it around an apply."""

import contextlib
from collections.abc import Awaitable, Callable

from platformkit import telemetry
from platformkit.client.errors import ApiError
from platformkit.client.tracing import stamped
from platformkit.model import Manifest

Find = Callable[[], Awaitable[Manifest | None]]
Send = Callable[[Manifest, bool], Awaitable[Manifest]]
"""Writes a body; the second argument asks for a dry run."""


async def would_change(find: Find, dry_run: Callable[[], Awaitable[Manifest]]) -> bool | None:
    """Whether a write would change more than metadata; None if there is no object yet.

    Only such a write may leave its trace: any other would stop being a no-op, and could wake itself for ever.
    """
    try:
        live = await find()
        if live is None:
            return None
        return bool((await dry_run())["metadata"].get("generation") != live["metadata"].get("generation"))
    except ApiError:  # the real write will say so, or needs fewer rights than this
        return False


async def apply_traced(
    body: Manifest, find: Find, apply: Send, annotate: Callable[[Manifest], Awaitable[Manifest]]
) -> Manifest:
    """`annotate` sends a merge patch as the trace's own field manager."""
    metadata = body["metadata"]

    async def stamp(version: str | None) -> Manifest | None:
        with contextlib.suppress(ApiError):
            return await annotate(stamped({"metadata": {"resourceVersion": version} if version else {}}))
        return None

    changes = await would_change(find, lambda: apply(body, True))
    if changes is None:
        made = await apply(stamped(body), False)
        with telemetry.span("hand over the trace"):  # a new value moves the annotation to the other manager
            return await stamp(None) or made
    # Before the change, so that the reconcile that it causes finds the trace.
    if changes and (marked := await stamp(metadata.get("resourceVersion"))) and "resourceVersion" in metadata:
        body = body | {"metadata": metadata | {"resourceVersion": marked["metadata"]["resourceVersion"]}}
    return await apply(body, False)
