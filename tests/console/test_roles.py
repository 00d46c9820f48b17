"""The console offers each person what the cluster then lets them do."""

import asyncio
import re
from datetime import UTC, datetime, timedelta

import pytest

import tenancy
from tenancy import Platform, Subnamespace
from tests.support.controller import controller
from tests.support.serve import serving
from tests.support.tenants import new_tenant
from tests.support.waiting import eventually
from tests.tenancy.controllers.conftest import install


@pytest.fixture(scope="module")
def sandbox(own_sandbox):
    install(own_sandbox)
    return own_sandbox


@pytest.fixture(scope="module")
def server(sandbox, tmp_path_factory):
    with serving(sandbox, tmp_path_factory.mktemp("serve")) as running:
        yield running


async def get(browser, path):
    return await asyncio.to_thread(browser.get, path)


async def test_a_developer_extends_a_preview_as_far_as_offered_and_deletes_it_once_it_is_pruned(client, server):
    name = (await new_tenant(client, developers=["dev"], allow={"namespaceHours": 72})).name
    request = Subnamespace.new("pr", namespace=name, expires=datetime.now(UTC) + timedelta(hours=30))
    await tenancy.create_namespace(client, request)
    developer, path = server.browser("dev"), f"/tenants/{name}/namespaces/pr"

    async def offered():
        return re.findall(r'<option value="(\d+h)"', (await get(developer, f"{path}/extend")).text)

    async def is_deletable_orphan():
        page = (await get(developer, f"/namespaces/{name}--pr")).text
        return f"{path}/delete" in page and f"{path}/extend" not in page

    async with controller(client):
        assert await eventually(offered) == ["71h"]
        assert (await asyncio.to_thread(developer.post, f"{path}/extend", data={"expires": "71h"})).status_code == 200
        await client.delete(Subnamespace, "pr", namespace=name)
        await eventually(is_deletable_orphan)
        reply = await asyncio.to_thread(developer.post, f"{path}/delete", data={"confirm": f"{name}--pr"})
        assert reply.status_code == 200

        async def is_gone():
            return not await client.find("namespaces", f"{name}--pr")

        await eventually(is_gone)


async def test_every_page_that_a_viewer_of_the_platform_is_offered_opens(client, server):
    name = (await new_tenant(client)).name
    await client.patch(Platform, "default", {"spec": {"viewers": ["vera"]}})
    await tenancy.install(client)
    await eventually(lambda: client.impersonate("vera").may("list", "namespaces"))
    viewer = server.browser("vera")

    async def has_a_role():
        return f"/tenants/{name}/members" in (await get(viewer, f"/tenants/{name}")).text

    await eventually(has_a_role)
    pages = [(await get(viewer, path)).text for path in ("/", f"/tenants/{name}", f"/namespaces/{name}")]
    links = {link for page in pages for link in re.findall(r'<a [^>]*href="(/[^"#]*)"', page)}
    assert {"/requests", f"/tenants/{name}/members"} <= links and "/verify" not in links
    assert {link: code for link in links if (code := (await get(viewer, link)).status_code) != 200} == {}
