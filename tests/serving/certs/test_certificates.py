import asyncio
import base64
import contextlib
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from platformkit.errors import InputError, Refused
from platformkit.model import ConfigMap, Secret
from platformkit.serving import ValidatingWebhook
from platformkit.serving.certs.rotation import advance, certificates_in
from platformkit.serving.registration import VALIDATING, Address, bundle_in
from tests.serving.admission.test_webhooks import no_secrets
from tests.serving.conftest import outcome, trial, until, unverified, write_certificate
from tests.support.proxy import status
from tests.support.waiting import eventually

LIFE = timedelta(days=90)


@pytest.fixture
def webhook(home):
    return ValidatingWebhook(ConfigMap, no_secrets, namespace_labels={"watched": home})


async def served(port, host="127.0.0.1", tls=None, name=None):
    _, writer = await asyncio.open_connection(host, port, ssl=tls or unverified(), server_hostname=name)
    certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    writer.close()
    return certificate


def test_a_successor_is_trusted_long_before_it_is_served():
    def at(stored, days):
        return advance(stored, "a.b.svc", LIFE, datetime.now(UTC) + timedelta(days=days))

    first = at({}, 0)
    assert at(first, 44) == first
    announced = at(first, 46)
    assert announced["tls.crt"] == first["tls.crt"]
    assert len(certificates_in(announced["ca.crt"])) == 2
    assert at(announced, 67) == announced
    promoted = at(announced, 69)
    assert promoted["tls.crt"] == announced["next.crt"]
    assert first["ca.crt"] in promoted["ca.crt"]  # a slower replica still serves the first
    assert first["ca.crt"] not in at(promoted, 91)["ca.crt"]


@pytest.mark.parametrize("key", ["tls.crt", "tls.key", "ca.crt"])
def test_a_damaged_or_mismatched_part_is_replaced(key):
    now = datetime.now(UTC)
    good, other = (advance({}, "a.b.svc", LIFE, now) for _ in range(2))
    for content in (b"", b"rubbish", other[key]):
        mended = advance(good | {key: content}, "a.b.svc", LIFE, now)
        assert mended["tls.crt"] not in (good["tls.crt"], content)
        assert advance(mended, "a.b.svc", LIFE, now) == mended
    assert advance(good, "c.b.svc", LIFE, now)["tls.crt"] != good["tls.crt"]


async def test_replicas_that_start_together_share_one_certificate(client, servers, webhook):
    async with contextlib.AsyncExitStack() as stack:
        replicas = await asyncio.gather(
            *(stack.enter_async_context(servers(webhook).running(client)) for _ in range(4))
        )
        assert len({await served(replica.port) for replica in replicas}) == 1


async def test_no_request_fails_while_the_certificate_rotates_and_the_first_expires(
    client, servers, webhook, home, place
):
    async with servers(webhook, certificate_lifetime=timedelta(seconds=10), refresh=0.2).running(client) as server:
        first = await served(server.port)
        expiry = x509.load_der_x509_certificate(first).not_valid_after_utc
        await until("keep passwords", lambda: trial(client, place, password="x"))

        async def still_works():
            assert "keep passwords" in await outcome(trial(client, place, password="x"))
            # The API server reuses connections, so also shake hands afresh, trusting only what it trusts.
            bundle = bundle_in(await client.get(VALIDATING, f"hooks.{home}")).decode()
            now = await served(server.port, tls=ssl.create_default_context(cadata=bundle), name=f"hooks.{home}.svc")
            return now != first and datetime.now(UTC) > expiry + timedelta(seconds=1)

        await eventually(still_works)


async def test_a_server_that_was_down_past_its_expiry_starts_with_a_new_certificate(
    client, servers, webhook, home, place
):
    address = Address("hooks", home, 0)
    expired = advance({}, address.dns_name, -LIFE, datetime.now(UTC))
    data = {key: base64.b64encode(value).decode() for key, value in expired.items()}
    await client.create(address.new(Secret.resource_kind, address.secret, type="kubernetes.io/tls", data=data))
    async with servers(webhook).running(client):
        await until("keep passwords", lambda: trial(client, place, password="x"))


async def test_anothers_secret_is_never_overwritten(client, servers, webhook, home):
    theirs = await client.create(Secret.new("hooks-tls", namespace=home, string_data={"a": "b"}))
    server = servers(webhook)
    with pytest.raises(Refused, match="certificate_dir="):
        await server.run(client)
    await server.unregister(client)
    assert await client.get(Secret, "hooks-tls", namespace=home) == theirs


async def test_expired_files_refuse_requests_until_they_are_renewed(
    client, servers, webhook, kubectl, home, place, tmp_path, caplog
):
    old = write_certificate(tmp_path, home, lifetime=timedelta(days=-1))
    async with servers(webhook, certificate_dir=tmp_path, refresh=0.1).running(client):
        await until("certificate has expired", lambda: trial(client, place))
        assert "certificate has expired" in (await kubectl("create", "configmap", "a", "-n", place)).stderr
        assert "has expired; renew it" in caplog.text
        new = write_certificate(tmp_path, home)
        await until("keep passwords", lambda: trial(client, place, password="x"))
        bundle = bundle_in(await client.get(VALIDATING, f"hooks.{home}"))
        assert new.certificate in bundle
        assert old.certificate in bundle  # other replicas may not have the new files yet
    assert await client.find(Secret, "hooks-tls", namespace=home) is None


async def test_half_written_files_stop_a_start_but_not_a_running_server(
    client, servers, webhook, home, tmp_path, caplog
):
    with pytest.raises(InputError, match=r"cannot read .*tls\.crt"):
        await servers(webhook, certificate_dir=tmp_path).run(client)
    authority = write_certificate(tmp_path, home)
    async with servers(webhook, certificate_dir=tmp_path, refresh=0.1).running(client) as server:
        first = await served(server.port)
        (tmp_path / "tls.key").write_bytes(authority.key)
        await eventually(lambda: "not the unencrypted PEM key" in caplog.text)
        assert await served(server.port) == first


async def test_files_with_crlf_and_a_byte_order_mark_are_served(client, servers, webhook, home, place, tmp_path):
    write_certificate(tmp_path, home)
    for path in tmp_path.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    async with servers(webhook, certificate_dir=tmp_path).running(client):
        await until("keep passwords", lambda: trial(client, place, password="x"))


async def test_upkeep_outlives_a_failing_api_server(client, proxy, proxied, servers, webhook, home, caplog):
    async with servers(webhook, refresh=0.1).running(proxied):
        proxy.inject(status(403), times=3)
        await eventually(lambda: "injected 403" in caplog.text)
        await client.delete(VALIDATING, f"hooks.{home}")
        await eventually(lambda: client.find(VALIDATING, f"hooks.{home}"))
