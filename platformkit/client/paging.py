"""A list in pages that are bounded in bytes. The API server bounds only the number of objects.

A reply that grows past PAGE_BYTES is abandoned, and asked for again with a smaller limit. The limit grows back as
the objects get smaller.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

from platformkit.client.codec import parse
from platformkit.client.errors import ReplyTooLarge
from platformkit.model import Kind, Manifest

PAGE_SIZE = 500
PAGE_BYTES = 8 * 2**20

Fetch = Callable[[Mapping[str, str], int | None], Awaitable[bytes]]
"""Sends a list request with this query, and reads at most so many bytes."""


async def read_pages(
    fetch: Fetch, url: str, kind: Kind, query: Mapping[str, str], size: int = PAGE_SIZE
) -> AsyncIterator[Manifest]:
    limit = size
    while True:
        try:
            body = await fetch({**query, "limit": str(limit)}, PAGE_BYTES if limit > 1 else None)
        except ReplyTooLarge as error:
            # Each object has one resourceVersion. Its content can hold more, so the limit falls in any case.
            objects_read = error.start.count(b'"resourceVersion":')
            limit = max(1, min(limit, objects_read) // 2)
            continue
        page = parse(body, url)
        room = int(limit * 0.75 * PAGE_BYTES / len(body))
        limit = min(size, max(limit, min(room, limit * 4)))
        del body
        page["items"] = page.get("items") or []
        for item in page["items"]:  # the server leaves these off its own kinds in a list
            item["apiVersion"] = kind.api_version
            item["kind"] = kind.kind
        token = page["metadata"].get("continue")
        yield page
        if not token:
            return
        # The token holds the version, and the server refuses to be given both.
        query = {key: value for key, value in query.items() if not key.startswith("resourceVersion")}
        query["continue"] = token


async def items_of(page: Manifest) -> AsyncIterator[Manifest]:
    """Takes the objects out of a page, and lets other tasks run while the caller works through them."""
    loop = asyncio.get_running_loop()
    items = page.pop("items")[::-1]
    pause_at = loop.time() + 0.01
    while items:
        yield items.pop()
        if loop.time() > pause_at:
            await asyncio.sleep(0)
            pause_at = loop.time() + 0.01
