import pytest

from platformkit.client import ApiError, Forbidden
from platformkit.errors import InputError
from tenancy import Platform, Tenant
from tenancy.guards.samples import container, pod
from tenancy.planning.diff import differs
from tenancy.planning.manifests import render
from tests.tenancy.guards.fenced import refused, shared
from tests.tenancy.guards.test_warnings import rules_broken, workload

LIMITS = {"max": {"cpu": 2, "memory": "3Gi"}, "default": {"memory": "512Mi"}, "overcommit": {"memory": 2}}
bounded = shared(budget={"memory": "2Gi"}, allow={"limits": LIMITS})


def sized(limit=None, request=None):
    stated = {key: {"memory": amount} for key, amount in (("limits", limit), ("requests", request)) if amount}
    return pod({"resources": stated})


async def test_without_the_setting_no_limit_is_given_or_bounded(client, home):
    assert "limits" not in (await home.tries(client, pod()))["spec"]["containers"][0]["resources"]
    assert await home.tries(client, sized("500Gi", "1Mi"))


async def test_a_container_gets_the_default_limit_and_keeps_the_least_request(client, bounded):
    resources = (await bounded.tries(client, pod()))["spec"]["containers"][0]["resources"]
    assert (resources["limits"], resources["requests"]["memory"]) == ({"cpu": "2", "memory": "512Mi"}, "128Mi")
    (wanted,) = [obj for obj in render(bounded.tenant, bounded.platform) if obj["kind"] == "LimitRange"]
    assert not differs(wanted, await client.get("limitranges", "platformkit", namespace=bounded.name))


@pytest.mark.parametrize(
    ("attempt", "rule", "words"),
    [
        (sized("500Gi", "1Mi"), "max", "maximum memory usage"),
        (
            pod(initContainers=[container(name="first", resources={"limits": {"memory": "0Mi"}})]),
            "zero",
            "limit of zero",
        ),
        (sized(request="1Gi"), "default", "less than or equal to memory limit"),
    ],
    ids=["max", "zero", "default"],
)
async def test_a_pod_outside_the_bounds_is_refused_and_its_workload_warned(client, bounded, attempt, rule, words):
    with pytest.raises(ApiError, match=words):
        await bounded.tries(client, attempt)
    assert await rules_broken(client, workload("Deployment", attempt), bounded.name) == [f"limits/{rule}"]


async def test_limits_add_up_to_the_overcommit_and_no_resize_gets_around_them(client, sandbox, bounded):
    owner = bounded.member(client)
    await owner.create(bounded.place(sized("3Gi", "1Mi"), "first"))
    await bounded.tries(owner, sized("1Gi", "1Mi"))
    with pytest.raises(Forbidden, match=r"exceeded quota.*limits\.memory"):
        await bounded.tries(owner, sized("1025Mi", "1Mi"))
    if int(sandbox.version.split(".")[1]) >= 33:

        def resize(cpu):
            resources = {"limits": {"cpu": cpu}, "requests": {"cpu": "0" if cpu == "0" else "1m"}}
            patch = {"spec": {"containers": [{"name": "main", "resources": resources}]}}
            options = {"subresource": "resize", "patch_type": "strategic", "dry_run": True}
            return owner.patch("pods", "first", patch, namespace=bounded.name, **options)

        await resize("1")
        with refused("limits", "limit of zero"):
            await resize("0")
        with pytest.raises(Forbidden, match=r"maximum cpu usage|limit is above"):
            await resize("3")


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"max": {"cpu": 1}, "default": {"cpu": 2}}, "at most max.cpu"),
        ({"max": {"memory": 0}}, "above 0"),
        ({"overcommit": {"cpu": 2}}, "set default.cpu"),
        ({"max": {"memory": 512}}, "add a unit"),
    ],
)
def test_limits_that_would_refuse_every_pod_are_an_error(limits, words):
    with pytest.raises(InputError, match=words):
        Tenant.new("acme", owners=["a"], allow={"limits": limits})
    with pytest.raises(InputError, match=words):
        Platform.new("default", allow={"limits": limits})
