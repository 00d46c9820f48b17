"""The console while the cluster does not answer."""

from playwright.async_api import expect

from tenancy import BudgetRequest
from tests.support.chromium import chromium, tab, usable
from tests.support.logins import service_account
from tests.support.proxy import reset
from tests.support.serve import serving
from tests.support.tenants import new_tenant
from tests.support.waiting import unique


async def test_pages_say_so_keep_the_input_and_come_back(sandbox, client, proxy, tmp_path):
    _, token = await service_account(client, name=(account := unique("owner")))
    tenant = (await new_tenant(client, owners=[f"serviceaccount:default/{account}"])).name
    headers = {"Authorization": f"Bearer {token}"}
    with serving(sandbox, tmp_path, kubeconfig=proxy.kubeconfig) as server:
        async with chromium() as browser, tab(browser, server.url, extra_http_headers=headers) as open_page:
            form = await open_page.context.new_page()
            late = await open_page.context.new_page()
            await open_page.goto(f"/tenants/{tenant}/budget")
            await form.goto(f"/tenants/{tenant}/new-request")
            await form.get_by_label("CPU").fill("2")
            await form.get_by_label("What is it for?").fill("typed before the outage")

            proxy.inject(reset, times=None)
            proxy.cut_watches()
            await expect(open_page.locator("#connection")).to_contain_text("may be out of date")
            assert (await late.goto("/")).status == 503
            await expect(late.get_by_role("heading")).to_have_text("The cluster is not answering")
            await usable(late)
            await form.get_by_role("button", name="Send request").click()
            await expect(form.get_by_role("heading")).to_have_text("The cluster is not answering")

            proxy.heal()
            await expect(late.get_by_role("heading", name="Your tenants")).to_be_visible()
            await form.get_by_role("button", name="Send it again").click()
            await expect(open_page.get_by_text("typed before the outage")).to_be_visible()
            await expect(open_page.locator("#connection")).to_be_empty()
    [request] = await client.list(BudgetRequest, namespace=tenant)
    assert request.spec.budget.cpu == "2"
