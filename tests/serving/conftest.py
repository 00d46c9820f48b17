import asyncio
import contextlib
import socket
import ssl
from datetime import timedelta

import aiohttp
import pytest

from platformkit.certificates import issue
from platformkit.client import ApiError
from platformkit.model import ConfigMap, Namespace
from platformkit.serving import Server
from tests.support.waiting import eventually, unique


async def new_namespace(client, **labels):
    name = unique("serving")
    await client.create(Namespace(metadata={"name": name, "labels": labels}))
    return name


@pytest.fixture
async def home(client):
    """The server's own namespace."""
    yield (name := await new_namespace(client))
    await client.delete(Namespace, name)


@pytest.fixture
async def place(client, home):
    """A namespace for users' objects. Webhooks here select it by label, and so leave other tests alone."""
    yield (name := await new_namespace(client, watched=home))
    await client.delete(Namespace, name)


@pytest.fixture
async def servers(client, home):
    """Makes loopback servers, and unregisters them after the test."""
    made = []

    def make(*handlers, **options):
        made.append(Server("hooks", *handlers, **{"namespace": home, "host": "127.0.0.1", "port": 0} | options))
        return made[-1]

    yield make
    for server in made:
        await server.unregister(client)


@pytest.fixture
def kubectl(sandbox):
    """In a thread: the server under test needs the event loop to answer."""
    return lambda *arguments, **options: asyncio.to_thread(sandbox.kubectl, *arguments, **{"check": False} | options)


async def outcome(request):
    """The API server's complaint, or "ok"."""
    try:
        await request
    except ApiError as error:
        return error.message
    return "ok"


async def until(text, request):
    """Repeat `request()` until its outcome holds `text`: API servers pick registrations up in their own time."""
    seen = [""]

    async def check():
        seen[0] = await outcome(request())
        return seen[0] == "ok" if text == "ok" else text in seen[0]

    with contextlib.suppress(TimeoutError):
        await eventually(check)
        return seen[0]
    pytest.fail(f"never saw {text!r}; last saw {seen[0]!r}")


def trial(client, namespace, **data):
    """Under a generated name, which the client does not retry: a failed webhook call shows at once."""
    return client.create(ConfigMap(metadata={"generateName": "trial-", "namespace": namespace}, data=data))


def write_certificate(folder, namespace, authority=None, lifetime=timedelta(days=1)):
    """The files of a cert-manager Secret."""
    authority = authority or issue("issuer")
    pair = issue("hooks", signer=authority, hosts=[f"hooks.{namespace}.svc"], lifetime=lifetime)
    for name, content in {"ca.crt": authority.certificate, "tls.crt": pair.certificate, "tls.key": pair.key}.items():
        (folder / name).write_bytes(content)
    return authority


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def stand_in_service(client, namespace):
    """In place of a Service with pods, which a sandbox cannot run."""
    spec = {"type": "ExternalName", "externalName": "127.0.0.1"}
    metadata = {"name": "hooks", "namespace": namespace}
    await client.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})
    return {"host": None, "listen": "127.0.0.1", "port": free_port()}


def unverified(*login):
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if login:
        tls.load_cert_chain(*login)
    return tls


async def direct(server, method, path, *, login=(), **options):
    """Call the server under test as anything but the API server would."""
    url = f"https://127.0.0.1:{server.port}{path}"
    async with aiohttp.request(method, url, ssl=unverified(*login), **options) as reply:
        return reply.status, await reply.json()
