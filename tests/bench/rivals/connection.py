"""The cheapest way to the sandbox, for rivals that bring no client of their own."""

import json
import os
import ssl
from pathlib import Path

import aiohttp


def session():
    config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
    cluster = config["clusters"][0]["cluster"]
    tls = ssl.create_default_context(cafile=cluster["certificate-authority"])
    return aiohttp.ClientSession(
        base_url=cluster["server"],
        connector=aiohttp.TCPConnector(ssl=tls, limit=18),
        headers={"Authorization": "Bearer " + config["users"][0]["user"]["token"]},
        timeout=aiohttp.ClientTimeout(),
        cookie_jar=aiohttp.DummyCookieJar(),
        raise_for_status=True,
    )
