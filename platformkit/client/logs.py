"""What to ask of a pod's log, from its bytes to lines, and whether it ended with its container."""

import codecs
import contextlib
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator

from platformkit.client.connection import Connection
from platformkit.client.errors import Forbidden, NotFound, Unreachable, WaitTimedOut
from platformkit.client.retries import attempts
from platformkit.errors import InputError

LONGEST_LINE = 65536
STATUS_LAG_SECONDS = 15
"""How long after a container's end its node may take to report it."""


def log_query(
    container: str | None, follow: bool, tail: int | None, since_seconds: int | None, previous: bool, timestamps: bool
) -> dict[str, str]:
    if not (tail is None or (isinstance(tail, int) and tail >= 0)):
        raise InputError("tail is a number of lines, 0 or more")
    if not (since_seconds is None or (isinstance(since_seconds, int) and since_seconds > 0)):
        raise InputError("since_seconds is a whole number above 0")
    values = {"container": container, "tailLines": tail, "sinceSeconds": since_seconds}
    flags = {"follow": follow, "previous": previous, "timestamps": timestamps}
    query = {key: str(value) for key, value in values.items() if value is not None}
    return query | {key: "true" for key, is_set in flags.items() if is_set}


@contextlib.asynccontextmanager
async def ending_with_container(connection: Connection, pod_path: str, query: dict[str, str]) -> AsyncIterator[None]:
    """Around a log. A node that restarts, or drops an idle stream, ends a followed one as cleanly as an exit does."""

    async def running() -> set[tuple[str, int]]:
        try:
            pod = await connection.fetch(pod_path)
        except (Forbidden, NotFound):
            return set()
        name = query.get("container") or pod["spec"]["containers"][0]["name"]
        parts = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")
        states = (one for part in parts for one in pod["status"].get(part, ()) if one["name"] == name)
        return {(pod["metadata"]["uid"], one["restartCount"]) for one in states if "running" in one.get("state", ())}

    followed = await running() if "follow" in query and "previous" not in query else set()
    yield
    try:
        async for _ in attempts(STATUS_LAG_SECONDS, "the container's end"):
            if not (followed and followed & await running()):
                return
    except WaitTimedOut:
        raise Unreachable("the node ended the log while the container still runs; follow it again") from None


async def log_lines(chunks: AsyncIterable[bytes]) -> AsyncGenerator[str, None]:
    """Without their line ends. A line longer than LONGEST_LINE comes in pieces, so that no pod can fill our memory."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    unfinished = ""
    async for chunk in chunks:
        *finished, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
        *full, unfinished = _pieces(unfinished)
        for piece in (*(piece for line in finished for piece in _pieces(line)), *full):
            yield piece
    if unfinished := unfinished + decoder.decode(b"", final=True):
        yield unfinished


def _pieces(line: str) -> list[str]:
    return [line[start : start + LONGEST_LINE] for start in range(0, len(line), LONGEST_LINE)] or [""]
