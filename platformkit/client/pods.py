"""A Client's ways into a running pod: its log, and a command."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Sequence
from subprocess import CompletedProcess

from platformkit.client import remote_command
from platformkit.client.connection import Connection, operation
from platformkit.client.errors import DeadlineExceeded
from platformkit.client.logs import ending_with_container, log_lines, log_query
from platformkit.client.request import Request
from platformkit.errors import InputError
from platformkit.model import Pod

_PODS = Pod.resource_kind


class Pods(Connection):
    async def logs(
        self,
        pod: str,
        *,
        namespace: str | None = None,
        container: str | None = None,
        follow: bool = False,
        tail: int | None = None,
        since_seconds: int | None = None,
        previous: bool = False,
        timestamps: bool = False,
    ) -> AsyncGenerator[str, None]:
        """A container's log, line by line as it arrives; with `follow`, until the container ends."""
        query = log_query(container, follow, tail, since_seconds, previous, timestamps)
        async with (
            self.stream(self._path(_PODS, namespace, pod, "log"), query=query) as chunks,
            ending_with_container(self, self._path(_PODS, namespace, pod), query),
            contextlib.aclosing(log_lines(chunks)) as lines,
        ):
            async for line in lines:
                yield line

    async def exec(
        self,
        pod: str,
        command: Sequence[str],
        *,
        namespace: str | None = None,
        container: str | None = None,
        input: bytes | str | None = None,
        timeout: float | None = 60,
        max_bytes: int = 64 * 2**20,
    ) -> CompletedProcess[bytes]:
        """Run a command in a container, with no shell and no terminal. An exit code other than 0 is no error.

        It is never retried. Kubernetes cannot stop a command, so after `timeout` it may go on running.
        """
        if isinstance(command, str) or not command or not all(isinstance(word, str) for word in command):
            raise InputError('a command is a list of strings, such as ["ls", "-l"] or ["sh", "-c", "ls | wc -l"]')
        stdin = input.encode() if isinstance(input, str) else input
        if not isinstance(stdin, bytes | bytearray | None):
            raise InputError(f"input is bytes or text, not {type(input).__name__}")
        query = [*(("command", word) for word in command), ("stdout", "true"), ("stderr", "true")]
        if container is not None:
            query.append(("container", container))
        if stdin is not None:
            query.append(("stdin", "true"))
        url = self._path(_PODS, namespace, pod, "exec")
        # It is a GET, but can change as much as any write.
        request = Request(
            "GET", url, self._identity, query, on_warning=self._on_warning, before_send=self._before_write
        )
        subject = f'the command in pod "{pod}"'  # never its words, which may hold a password
        with operation("exec in", _PODS, pod, namespace):
            try:
                async with (
                    asyncio.timeout(timeout),
                    self._transport.websocket(request, remote_command.PROTOCOL, self.timeout) as socket,
                ):
                    code, stdout, stderr = await remote_command.communicate(socket, stdin, max_bytes, subject)
            except TimeoutError:
                raise DeadlineExceeded(f"{subject} did not end within {timeout:g}s, and may still be running") from None
        return CompletedProcess(list(command), code, stdout, stderr)
