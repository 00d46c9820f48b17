import asyncio
import ssl

import aiohttp
import pytest
from aiohttp import web

from platformkit.certificates import issue
from platformkit.errors import PlatformkitError
from platformkit.serving.aggregation.frontproxy import FrontProxy
from platformkit.serving.listener import Listener
from platformkit.serving.wire import reply
from tests.serving.conftest import unverified

PAIR = issue("hooks", signer=issue("issuer"), hosts=["127.0.0.1"])


def front_proxy(path, root=None):
    authority = issue("front-proxy-ca", signer=root, intermediate=True)
    pair = issue("front-proxy", signer=authority)
    path.write_bytes(pair.certificate + pair.key)
    return FrontProxy(authority.certificate.decode(), [], ["X-Remote-User"], [], [], []), unverified(path)


async def test_a_retired_front_proxy_authority_is_not_believed_even_on_an_open_connection(tmp_path):
    (old, old_login), (new, new_login) = front_proxy(tmp_path / "old"), front_proxy(tmp_path / "new")
    listener = Listener()
    listener.present(PAIR, old)

    async def who(request):
        return reply(listener.identify(request).to_manifest())

    async with listener.listening([web.get("/", who)], "127.0.0.1", 0) as port, aiohttp.ClientSession() as session:

        async def code(login):
            async with session.get(f"https://127.0.0.1:{port}", ssl=login, headers={"X-Remote-User": "bob"}) as answer:
                await answer.read()
                return answer.status

        assert await code(old_login) == 200
        listener.present(PAIR, new)
        assert await code(old_login) == 503
        with pytest.raises((aiohttp.ClientError, ssl.SSLError)):
            await code(old_login)
        assert await code(new_login) == 200


async def test_the_front_proxys_authority_may_be_an_intermediate_whose_siblings_are_not_trusted(tmp_path):
    root = issue("company")
    proxy, login = front_proxy(tmp_path / "ours", root)
    _, sibling_login = front_proxy(tmp_path / "sibling", root)
    listener = Listener()
    listener.present(PAIR, proxy)

    async def who(request):
        return reply(listener.identify(request).to_manifest())

    async with listener.listening([web.get("/", who)], "127.0.0.1", 0) as port, aiohttp.ClientSession() as session:
        async with session.get(f"https://127.0.0.1:{port}", ssl=login, headers={"X-Remote-User": "bob"}) as answer:
            assert (await answer.json())["username"] == "bob"
        with pytest.raises((aiohttp.ClientError, ssl.SSLError)):
            await session.get(f"https://127.0.0.1:{port}", ssl=sibling_login, headers={"X-Remote-User": "bob"})


async def test_a_request_in_flight_is_answered_before_the_server_stops():
    listener, arrived, stopping = Listener(), asyncio.Event(), asyncio.Event()
    listener.present(PAIR, None)

    async def slow(request):
        arrived.set()
        await stopping.wait()
        return reply({})

    async with aiohttp.ClientSession() as session:
        async with listener.listening([web.get("/", slow)], "127.0.0.1", 0) as port:
            call = asyncio.ensure_future(session.get(f"https://127.0.0.1:{port}", ssl=unverified()))
            await arrived.wait()
            asyncio.get_running_loop().call_later(0.2, stopping.set)
        assert (await call).status == 200


async def test_a_port_in_use_is_named():
    async with Listener().listening([], "127.0.0.1", 0) as port:
        with pytest.raises(PlatformkitError, match=f"cannot listen on 127.0.0.1:{port}"):
            await Listener().listening([], "127.0.0.1", port).__aenter__()
