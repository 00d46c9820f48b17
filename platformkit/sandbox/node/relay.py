"""The only ways between the node's network and the machine's.

Out: the kubelet and pods reach the API server's port on loopback. In: the API server reaches the kubelet, pods and
Services by HTTP CONNECT on a Unix socket, as it does through Konnectivity on a cloud; and one port on
loopback leads to the gateway.
"""

import contextlib
import re
import socket
import threading
from collections.abc import Callable


def serve(listener: socket.socket, handle: Callable[[socket.socket], None]) -> None:
    """Handle each connection in a thread, from now until the process ends."""

    def run(connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            handle(connection)

    def accept() -> None:
        while True:
            # Out of files or threads, for instance: the next connection may succeed.
            with contextlib.suppress(OSError, RuntimeError):
                threading.Thread(target=run, args=[listener.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def to_address(address: tuple[str, int], client: socket.socket) -> None:
    with socket.socket() as server:
        server.connect(address)
        _join(client, server)


def to_requested_address(client: socket.socket) -> None:
    request = b""
    while not request.endswith(b"\r\n\r\n"):  # the API server sends no more until it has the answer
        if not (data := client.recv(4096)):
            return
        request += data
    with socket.socket() as server:
        server.settimeout(30)
        target = re.match(rb"CONNECT ([\w.-]+):(\d+) ", request)
        try:
            if not target:
                raise OSError("the node has only IPv4")
            server.connect((target[1].decode(), int(target[2])))
        except OSError as error:
            client.sendall(f"HTTP/1.1 502 {error.strerror or error}\r\n\r\n".encode())
            return
        server.settimeout(None)
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        _join(client, server)


def _join(one: socket.socket, other: socket.socket) -> None:
    for end in (one, other):
        if end.family == socket.AF_INET:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    back = threading.Thread(target=_copy, args=[other, one], daemon=True)
    back.start()
    _copy(one, other)
    back.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
