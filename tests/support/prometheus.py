"""A real Prometheus, which scrapes a target, or whose history is written through its remote-write endpoint."""

import asyncio
import contextlib
import json
import struct
import subprocess
import urllib.request

import psutil

from platformkit.sandbox.binaries import fetch
from tests.support.waiting import eventually


@contextlib.contextmanager
def running_prometheus(folder, target=None, token=None):
    """Gives its URL."""
    job = {"job_name": "platformkit-metrics", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
    job |= {"scheme": "https", "tls_config": {"insecure_skip_verify": True}, "authorization": {"credentials": token}}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job] if target else []}))
    flags = [
        "--web.listen-address=127.0.0.1:0",
        "--web.enable-remote-write-receiver",
        # One block for all of time, so that samples of any age are taken, and nothing is compacted.
        "--storage.tsdb.min-block-duration=50y",
        "--storage.tsdb.max-block-duration=50y",
        "--storage.tsdb.retention.time=100y",
    ]
    program = fetch("prometheus", ["prometheus"]) / "prometheus"
    log = folder / "log"
    with log.open("w") as stderr, subprocess.Popen([program, *flags], cwd=folder, stderr=stderr) as process:
        try:
            asyncio.run(eventually(lambda: process.poll() is not None or "Server is ready" in log.read_text()))
            assert process.poll() is None, log.read_text()
            [port] = [c.laddr.port for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def write(url, series):
    """`series` holds pairs of labels, `__name__` among them, and (seconds, value) in order of time."""
    message = b"".join(_field(1, _time_series(labels, samples)) for labels, samples in series)
    # Snappy's block format, as one literal.
    body = _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message
    headers = {"Content-Encoding": "snappy", "Content-Type": "application/x-protobuf"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(urllib.request.Request(f"{url}/api/v1/write", body, headers), timeout=60).close()


def _time_series(labels, samples):
    parts = [_field(1, _field(1, key.encode()) + _field(2, value.encode())) for key, value in sorted(labels.items())]
    parts += [_field(2, struct.pack("<BdB", 0x09, value, 0x10) + _varint(int(at * 1000))) for at, value in samples]
    return b"".join(parts)


def _field(number, data):
    return bytes([number << 3 | 2]) + _varint(len(data)) + data


def _varint(number):
    data = bytearray()
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    return bytes([*data, number])
