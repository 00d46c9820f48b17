"""Edits that lose nobody's update."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from pydantic import Field

from platformkit.client import Client, Conflict
from platformkit.client.polling import attempts
from platformkit.model import Kind, Manifest

T = TypeVar("T")
Version = Annotated[str, Field(max_length=100)]


def version_of(obj: Manifest) -> str:
    """It changes with the spec. A resourceVersion also changes with the status, and would refuse good edits."""
    return f"{obj['metadata']['uid']}.{obj['metadata']['generation']}"


async def at_version(
    client: Client,
    kind: Kind,
    namespace: str,
    name: str,
    version: str | None,
    write: Callable[[Manifest], Awaitable[T]],
) -> T:
    """Hands `write` the live object if it has this version, or if there is none. It must send the resourceVersion."""
    subject = f'{kind.kind} "{name}"'
    async for _ in attempts(client.timeout, f"{subject} to stop changing"):
        live = await client.get(kind, name, namespace=namespace)
        if version not in (None, version_of(live)):
            break
        with contextlib.suppress(Conflict):  # perhaps only its status changed
            return await write(live)
    raise Conflict(409, "Conflict", f"{subject} was changed since you read it; look at it again")
