"""The end of a container's log. The page's script follows it through the HTTP API."""

import contextlib

from fastapi import APIRouter, Response

from platformkit.api.operations import pods
from platformkit.api.parameters import Label, PodName
from platformkit.client import BadRequest, ServerError
from platformkit.console.pages.places import in_namespace, require
from platformkit.console.pages.rendering import address
from platformkit.console.pages.viewer import MOST_ROWS, Viewer, Viewing

router = APIRouter(prefix="/namespaces/{namespace}")

_LINES = 300


@router.get("/services/{name}/logs")
async def of_service(
    viewer: Viewing, namespace: Label, name: Label, pod: str = "", container: str = "", previous: bool = False
) -> Response:
    found = (await pods.list_pods(viewer.session, namespace, name, MOST_ROWS)).items
    # The one that was asked for; else one that has a log, and the newest of those.
    chosen = max(found, key=lambda one: (one.name == pod, one.state == "Running", one.created), default=None)
    return await _show(viewer, namespace, name, found, chosen, container, previous)


@router.get("/pods/{name}/logs")
async def of_pod(
    viewer: Viewing, namespace: Label, name: PodName, container: str = "", previous: bool = False
) -> Response:
    pod = await pods.get_pod(viewer.session, namespace, name)
    return await _show(viewer, namespace, None, [pod], pod, container, previous)


async def _show(
    viewer: Viewer,
    namespace: str,
    service: str | None,
    choices: list[pods.PodView],
    pod: pods.PodView | None,
    container: str,
    previous: bool,
) -> Response:
    at = await in_namespace(viewer, namespace)
    require(at.may.read_logs, "read logs here", "an owner")
    lines = source = None
    if pod:
        chosen = max(pod.containers, key=lambda one: one.name == container)
        container = chosen.name
        previous = previous and chosen.restarts > 0
        lines = await _last_lines(viewer, pod, container, previous)
        path = f"/api/v1/namespaces/{namespace}/pods/{pod.name}/logs"
        source = None if previous else address(path, container=container, follow="true", tail=_LINES)
    context = {"pods": choices, "pod": pod, "container": container, "previous": previous}
    return await viewer.show("logs.html", at=at, name=service, lines=lines, source=source, **context)


async def _last_lines(viewer: Viewer, pod: pods.PodView, container: str, previous: bool) -> list[str] | None:
    """None while there is no log: the container has not started, or its node does not answer."""
    with contextlib.suppress(BadRequest, ServerError):
        log = viewer.session.logs(
            pod.name, namespace=pod.namespace, container=container, tail=_LINES, previous=previous
        )
        async with contextlib.aclosing(log):
            lines = [line async for line in log]
        return lines if lines or pod.state != "Pending" else None
    return None
