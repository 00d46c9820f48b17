"""A webhook and aggregated API server on loopback, which can be made to misbehave."""

import asyncio
import base64
import contextlib
import ssl
from datetime import timedelta

from aiohttp import web

from platformkit.certificates import issue
from platformkit.doctor import diagnose
from platformkit.model import Kind
from tests.support.waiting import eventually, unique

ADMISSION = "admissionregistration.k8s.io/v1"
CLOSED_PORT = "https://127.0.0.1:1/"


def bundle(*authorities):
    return base64.b64encode(b"".join(authority.certificate for authority in authorities)).decode()


class Backend:
    delay, status = 0, 200

    def config(self):
        return {"url": f"https://127.0.0.1:{self.port}/", "caBundle": bundle(self.authority)}

    async def handle(self, request):
        await asyncio.sleep(self.delay)
        if request.method == "GET":
            listing = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": request.path[6:], "resources": []}
            return web.json_response(listing, status=404 if request.path.count("/") != 3 else self.status)
        review = await request.json()
        asked = review.pop("request")
        response = {"uid": asked["uid"], "allowed": True}
        if "objects" in asked:
            converted = [obj | {"apiVersion": asked["desiredAPIVersion"]} for obj in asked["objects"]]
            response = {"uid": asked["uid"], "result": {"status": "Success"}, "convertedObjects": converted}
        return web.json_response(review | {"response": response}, status=self.status)


@contextlib.asynccontextmanager
async def serve(folder, hosts=("127.0.0.1",), days=30):
    backend, app, pem = Backend(), web.Application(), folder / unique("pem")
    backend.authority = issue("backend-ca")
    pair = issue("backend", signer=backend.authority, hosts=hosts, lifetime=timedelta(days=days))
    pem.write_bytes(pair.certificate + pair.key)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    app.router.add_route("*", "/{path:.*}", backend.handle)
    runner = web.AppRunner(app, shutdown_timeout=0.05, access_log=None, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    backend.port = runner.addresses[0][1]
    try:
        yield backend
    finally:
        await runner.cleanup()


def webhook(config, resource="configmaps", group="", operation="CREATE", **fields):
    """It matches only objects with a label of its own, so it stands in nobody's way."""
    name = f"{unique('hook')}.example.com"
    return {
        "name": name,
        "clientConfig": config,
        "rules": [{"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "operations": [operation]}],
        "objectSelector": {"matchLabels": {name: "true"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    } | fields


@contextlib.asynccontextmanager
async def registered(client, *webhooks, type="Validating"):
    kind = Kind(ADMISSION, f"{type}WebhookConfiguration", f"{type.lower()}webhookconfigurations", False)
    name = unique("doctor")
    await client.create({"apiVersion": ADMISSION, "kind": kind.kind, "metadata": {"name": name}, "webhooks": webhooks})
    try:
        yield
    finally:
        await client.delete(kind, name)


async def examine(client, *checks, **options):
    return await diagnose(client, checks=checks, window=0, **options)


def about(report, subject):
    return [finding for finding in report.findings if subject in finding.subject]


def verdicts(report, subject=""):
    return {(finding.severity, finding.code) for finding in about(report, subject)}


async def finding(client, check, subject, code):
    """The API server takes a moment to act on a registration."""

    async def found():
        return next((each for each in about(await examine(client, check), subject) if each.code == code), None)

    return await eventually(found)
