"""Ending open requests when the server stops."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from platformkit.api import problem_response
from platformkit.api.problems import Rejected

GRACE_SECONDS = 3


class Draining:
    """Left to itself, uvicorn would wait for each stream, then cut it and log a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._is_stream: dict[asyncio.Timeout, bool] = {}

    def drain(self) -> None:
        """Streams end now, so that their readers go to another replica. Other requests get a moment."""
        now = asyncio.get_running_loop().time()
        for deadline, is_stream in self._is_stream.items():
            deadline.reschedule(now if is_stream else now + GRACE_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        deadline = asyncio.timeout(None)
        last: Message = {}

        async def send_and_note(message: Message) -> None:
            nonlocal last
            last = message
            if message["type"] == "http.response.start":
                content_type = dict(message.get("headers", ())).get(b"content-type", b"")
                self._is_stream[deadline] = content_type.startswith(b"text/event-stream")
            await send(message)

        try:
            async with deadline:
                self._is_stream[deadline] = False
                await self._app(scope, receive, send_and_note)
        except TimeoutError:
            if not deadline.expired():
                raise
            if not last:
                refusal = Rejected(503, "Unavailable", "the service is stopping; check whether it was done")
                await problem_response(refusal)(scope, receive, send)
            elif self._is_stream[deadline] and last.get("more_body", "status" in last):
                await send({"type": "http.response.body"})
        finally:
            del self._is_stream[deadline]
