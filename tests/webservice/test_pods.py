"""A WebService says why its pods are not ready. The statuses are as a kubelet and a scheduler write them."""

import pytest

from platformkit.model import Pod
from platformkit.webservice import WebService
from tenancy.views.pods import summary

APP = {
    "name": "app",
    "image": "shop:1",
    "resources": {"limits": {"memory": "256Mi"}},
    "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8080}},
}
RUNNING = {"running": {"startedAt": "2026-01-01T00:00:00Z"}}


def container(state, last=None, restarts=0, field="containerStatuses"):
    status = {"name": "app", "image": "shop:1", "imageID": "", "ready": False, "restartCount": restarts}
    return {field: [status | {"started": "running" in state, "state": state, "lastState": last or {}}]}


def waiting(reason, message=""):
    return {"waiting": {"reason": reason, "message": message}}


def crash_loop(reason, code, **options):
    ended = {"terminated": {"reason": reason, "exitCode": code, "message": "password=hunter2"}}
    backing_off = waiting("CrashLoopBackOff", "back-off 20s restarting failed container=app pod=shop-1_team(1f)")
    return [
        container(ended, **options),
        container(backing_off, ended, 1, **options),
        container(RUNNING, ended, 2, **options),
    ]


def unschedulable(nodes):
    count = f"0/{nodes + 1} nodes are available"
    causes = f"1 node(s) had untolerated taint {{example.com/spare: }}, {nodes} Insufficient nvidia.com/gpu"
    message = f"{count}: {causes}. preemption: {count}: 1 Preemption is not helpful for scheduling."
    return {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}]}


def as_root(pod):
    message = f'container has runAsNonRoot and image will run as root (pod: "{pod}_team(1f)", container: app)'
    return container(waiting("CreateContainerConfigError", message))


NOT_PULLED = [container(waiting("ErrImagePull", "rpc error: not found")), container(waiting("ImagePullBackOff"))]


def problem(status):
    return summary({"metadata": {"name": "p"}, "spec": {"containers": [APP]}, "status": status})["problem"]


@pytest.mark.parametrize(
    ("statuses", "reason", "words"),
    [
        ([unschedulable(2), unschedulable(30)], "Unschedulable", ": Insufficient nvidia.com/gpu; node(s) had untol"),
        (NOT_PULLED, "ImageNotPulled", '"shop:1"'),
        (crash_loop("Error", 3), "Crashing", "code 3"),
        (crash_loop("Error", 3, field="initContainerStatuses"), "Crashing", "code 3"),
        (crash_loop("OOMKilled", 137), "OutOfMemory", "limit of 256Mi"),
        (crash_loop("StartError", 128), "CannotStart", "command"),
        ([as_root("shop-1"), as_root("shop-2")], "CannotStart", "will run as root"),
        ([container(RUNNING)], "ProbeFailing", "GET /healthz on port 8080"),
    ],
)
def test_a_problem_has_one_message_through_every_retry(statuses, reason, words):
    ((found, message),) = {problem(status) for status in statuses}
    assert found == reason and words in message and "hunter2" not in message


def test_a_pod_that_is_only_starting_has_no_problem():
    assert problem({}) is None
    assert problem(container(waiting("ContainerCreating"))) is None


def test_a_container_that_is_meant_to_end_has_no_problem_when_it_does():
    def ended(policy, code):
        status = container({"terminated": {"exitCode": code}})
        return summary({"metadata": {}, "spec": {"containers": [APP], "restartPolicy": policy}, "status": status})

    assert ended("Never", 0)["problem"] is None
    assert ended("OnFailure", 1)["problem"][0] == ended("Always", 0)["problem"][0] == "Crashing"


async def test_the_status_follows_the_pods(client, team, controllers):
    await team.deploy(replicas=1)
    (pod,) = await team.pods(1)

    async def kubelet_writes(status):
        await client.patch(Pod, pod.name, {"status": status}, namespace=team.name, subresource="status")

    await kubelet_writes(NOT_PULLED[0])
    assert (await team.says("ImageNotPulled")).startswith('0 of 1 replicas are available: the image "shop:1"')
    await kubelet_writes(crash_loop("OOMKilled", 137)[1])
    assert "256Mi" in await team.says("OutOfMemory")
    assert (await team.find(WebService)).status.condition("Reconciling")
    await team.start([pod])
    await team.says("Available")
