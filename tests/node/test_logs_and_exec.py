"""`client.logs` and `client.exec`, on a tenant's pod and with its members' rights."""

import asyncio
import contextlib
import random

import pytest

import tenancy
from platformkit import Client, InputError, PlatformkitError, distribution
from platformkit.client import ApiError, BadRequest, DeadlineExceeded, Forbidden, Unreachable
from platformkit.client.logs import LONGEST_LINE
from tests.node import pods
from tests.support import tunnels
from tests.support.logins import kubeconfig_like
from tests.support.tenants import new_tenant

SCRIPT = r"""
trap exit TERM
printf 'one\nzo\303\253 \377\n\n'
head -c 70000 /dev/zero | tr '\0' x; echo
sleep 999 & wait
"""


@pytest.fixture(scope="module")
def tenant(sandbox):
    """The namespace of the pod `app`."""

    async def start():
        async with Client.connect(sandbox.kubeconfig) as client:
            await distribution.install(client)
            made = await new_tenant(client, developers=["dev"], viewers=["looker"])
            await pods.start(client, pods.pod("app", made.name, command=["sh", "-c", SCRIPT]))
            return made.name

    yield (name := asyncio.run(start()))
    sandbox.kubectl("delete", f"{tenancy.Tenant.resource_kind}/{name}", f"namespace/{name}", "--wait=false")


@pytest.fixture(scope="module")
def login(sandbox):
    return sandbox.kubeconfig_for("dev")


@pytest.fixture
async def member(login):
    async with Client.connect(login) as client:
        yield client


async def read(lines):
    return [line async for line in lines]


async def test_a_log_comes_as_lines_of_bounded_length(member, tenant):
    lines = await read(member.logs("app", namespace=tenant))
    assert lines[:5] == ["one", "zoë \ufffd", "", "x" * LONGEST_LINE, "x" * (70000 - LONGEST_LINE)]
    assert await read(member.logs("app", namespace=tenant, tail=0)) == []
    stamped = await read(member.logs("app", namespace=tenant, container="app", timestamps=True, since_seconds=9999))
    assert stamped[0].endswith("Z one")
    with pytest.raises(BadRequest, match="previous terminated container"):
        await read(member.logs("app", namespace=tenant, previous=True))


async def test_a_followed_log_ends_with_its_container(member, tenant):
    script = "echo ready; until [ -e /tmp/go ]; do sleep 0.1; done; printf last"
    await pods.start(member, pods.pod("short", tenant, {"restartPolicy": "Never"}, command=["sh", "-c", script]))
    lines = member.logs("short", namespace=tenant, follow=True)
    assert await anext(lines) == "ready"
    await member.exec("short", ["touch", "/tmp/go"], namespace=tenant)
    assert await read(lines) == ["last"]


async def test_a_command_gives_both_outputs_and_its_exit_code_and_its_words_stay_words(member, tenant):
    script = 'cat; printf %s "$0" >&2; exit 3'
    done = await member.exec(
        "app", ["sh", "-c", script, word := "a b&stdin=false;$(id) é"], namespace=tenant, input="zoë"
    )
    assert (done.returncode, done.stdout.decode(), done.stderr.decode()) == (3, "zoë", word)
    for nothing in (None, b""):
        done = await member.exec("app", ["cat"], namespace=tenant, input=nothing)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


async def test_large_input_passes_whole_and_small_input_need_not_be_read(member, tenant):
    data = random.randbytes(8 * 2**20)
    assert (await member.exec("app", ["cat"], namespace=tenant, input=data)).stdout == data
    assert (await member.exec("app", ["head", "-c", "3"], namespace=tenant, input=data[:4096])).stdout == data[:3]


async def test_a_command_is_bounded_in_time_and_output(member, tenant):
    with pytest.raises(DeadlineExceeded, match="may still be running"):
        await member.exec("app", ["sleep", "30"], namespace=tenant, timeout=0.5)
    with pytest.raises(PlatformkitError, match="more than 100000 bytes"):
        await member.exec("app", ["head", "-c", "30000000", "/dev/zero"], namespace=tenant, max_bytes=100_000)


async def test_what_cannot_run_says_why(client, member, tenant):
    def not_the_leader():
        raise RuntimeError("not the leader")

    for who, command, options, error, words in [
        (member, ["absent"], {}, ApiError, "executable file not found"),
        (member, ["true"], {"container": "other"}, BadRequest, "container other is not valid"),
        (member, "ls -l", {}, InputError, "a list of strings"),
        (client.impersonate("looker"), ["true"], {}, Forbidden, "pods/exec"),
        (member.before_each_write(not_the_leader), ["true"], {}, RuntimeError, "not the leader"),
    ]:
        with pytest.raises(error, match=words):
            await who.exec("app", command, namespace=tenant, **options)
    with pytest.raises(Forbidden, match="pods/log"):
        await anext(client.impersonate("stranger").logs("app", namespace=tenant))


@pytest.mark.parametrize("proxy_kind", ["http", "socks"])
async def test_both_go_through_a_proxy(sandbox, login, tenant, tmp_path, proxy_kind):
    async with getattr(tunnels, proxy_kind)(sandbox) as (address, asked):
        url = address if proxy_kind == "socks" else f"http://me:right@{address}"
        cluster = {"proxy-url": url, "server": sandbox.server.replace("127.0.0.1", "localhost")}
        async with (
            Client.connect(kubeconfig_like(login, tmp_path / "k", cluster=cluster)) as member,
            contextlib.aclosing(member.logs("app", namespace=tenant, follow=True)) as lines,
        ):
            assert await anext(lines) == "one"
            done = await member.exec("app", ["tee", "/proc/1/fd/1"], namespace=tenant, input=f"{proxy_kind}\n")
            assert done.stdout.decode() == f"{proxy_kind}\n"
            while await anext(lines) != proxy_kind:
                pass
    assert len(asked) == 3, "the pod, its log and the command"


async def test_a_cut_connection_is_never_taken_for_the_end(sandbox, login, tenant, tmp_path):
    async with tunnels.http(sandbox) as (address, _):
        cluster = {"proxy-url": f"http://me:right@{address}"}
        async with Client.connect(kubeconfig_like(login, tmp_path / "k", cluster=cluster)) as proxied:
            lines = proxied.logs("app", namespace=tenant, follow=True)
            command = ["sh", "-c", "echo begun > /proc/1/fd/1; sleep 30"]
            running = asyncio.create_task(proxied.exec("app", command, namespace=tenant))
            while await anext(lines) != "begun":
                pass
            tunnels.cut()
            for broken in (running, read(lines)):
                with pytest.raises(Unreachable, match="broke"):
                    await broken
