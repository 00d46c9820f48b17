"""The demo's service: one page, and a log line for each request."""

import os
import signal
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hello(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        greeting = escape(os.getenv("GREETING", "Hello"))
        page = f"<!doctype html><title>Hello</title><h1>{greeting} from {os.uname().nodename}</h1>\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # process 1 would ignore it
    ThreadingHTTPServer(("", 8080), Hello).serve_forever()
