"""Starts the Jobs and Services of one run, reads their pods, and removes them."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from platformkit.client import ApiError, Client, Unauthorized
from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import JOBS, PODS, SERVICES
from platformkit.model.metadata import terminating
from tenancy.verification.network.pods import CONTAINER, RUN_LABEL, Role, Site, Timing

_STARTING = ("ContainerCreating", "PodInitializing")
_REMOVAL_TIMEOUT = 60
PAUSE = 0.5


class Workloads:
    def __init__(self, client: Client, run: str, timing: Timing) -> None:
        self._client = client
        self._selector = {RUN_LABEL: run}
        self._timing = timing
        self._attempted: dict[Role, list[Site]] = {"client": [], "server": []}
        self._job_uids: dict[tuple[Site, Role], str] = {}
        self.services: dict[Site, Manifest] = {}
        self.pods: dict[tuple[Site, Role], Manifest] = {}
        """Those that were seen running."""
        self.problems: dict[Site, str] = {}
        """Why a site could not take part."""

    async def start(self, role: Role, targets: Mapping[Site, Sequence[str]]) -> list[Site]:
        """Start a pod at each site. Returns the sites where it runs; `problems` explains the others."""
        clock = asyncio.get_running_loop().time
        began = clock()
        await each(lambda site: self._create(site, role, targets[site]), targets)
        stuck_since: dict[Site, float] = {}
        while pending := [site for site in targets if site not in self.problems and (site, role) not in self.pods]:
            pods = await self._live_pods()
            for site in pending:
                pod = pods.get(self._job_uids[site, role])
                if pod and _is_running(pod):
                    self.pods[site, role] = pod
                    continue
                state, stuck = _state_of(pod)
                if not stuck:
                    stuck_since.pop(site, None)
                ended = pod is not None and pod["status"]["phase"] in ("Failed", "Succeeded")
                given_up = stuck and clock() - stuck_since.setdefault(site, clock()) > self._timing.stuck
                if ended or given_up or clock() - began > self._timing.start:
                    self.problems[site] = f"its {role} did not start: {state or await self._why_no_pod(site, role)}"
            await asyncio.sleep(PAUSE)
        return [site for site in targets if (site, role) in self.pods]

    async def disturbance(self) -> str | None:
        """What has ended or changed since it started. Its address may by now be someone else's."""
        pods = {pod["metadata"]["uid"]: pod for pod in (await self._live_pods()).values()}
        for (site, role), started in self.pods.items():
            if not ((pod := pods.get(started["metadata"]["uid"])) and _is_running(pod)):
                return f"the {role} in {site.namespace} ended or was deleted"
            if pod["status"]["podIPs"] != started["status"]["podIPs"]:
                return f"the {role} in {site.namespace} got another address"
        live = await self._client.list(SERVICES, labels=self._selector)
        specs = {service["metadata"]["uid"]: service["spec"] for service in live}
        for site, service in self.services.items():
            if (site, "server") in self.pods and specs.get(service["metadata"]["uid"]) != service["spec"]:
                return f"the Service in {site.namespace} was changed or deleted"
        return None

    async def client_log(self, site: Site) -> str:
        name = self.pods[site, "client"]["metadata"]["name"]
        path = f"/api/v1/namespaces/{quote(site.namespace)}/pods/{quote(name)}/log"
        log = await self._client.request("GET", path, query={"container": CONTAINER}, accept="*/*")
        return log.decode(errors="replace")

    async def remove(self) -> bool:
        """The clients go first, and the servers only once no client can send to them. False if some are left."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_REMOVAL_TIMEOUT):
                await each(lambda site: self._remove(site, "client"), self._attempted["client"])
                await each(lambda site: self._remove(site, "server"), self._attempted["server"])
            return True
        return False

    async def _create(self, site: Site, role: Role, targets: Sequence[str]) -> None:
        self._attempted[role].append(site)  # first, as a request that is cut short may still arrive
        try:
            job = await self._client.create(site.job(role, targets))
            self._job_uids[site, role] = job["metadata"]["uid"]
            if role == "server":
                self.services[site] = await self._client.create(site.service(job))
        except Unauthorized:
            raise
        except ApiError as error:
            self.problems[site] = f"its {role} was refused: {error}"

    async def _remove(self, site: Site, role: Role) -> None:
        name = site.name(role)
        # In the foreground, so that the Job is there for as long as its pod is.
        await self._client.delete(JOBS, name, namespace=site.namespace, propagation="Foreground")
        if role == "server":
            await self._client.delete(SERVICES, name, namespace=site.namespace)
        while await self._client.find(JOBS, name, namespace=site.namespace):
            await asyncio.sleep(PAUSE)

    async def _live_pods(self) -> dict[str, Manifest]:
        """By the uid of their Job."""
        pods = await self._client.list(PODS, labels=self._selector)
        return {owner["uid"]: pod for pod in pods for owner in pod["metadata"].get("ownerReferences", ())}

    async def _why_no_pod(self, site: Site, role: Role) -> str:
        try:
            await self._client.create(site.pod(role), dry_run=True)
        except ApiError as error:
            return str(error)
        return "its Job has no pod"


def _container_state(pod: Manifest) -> Manifest:
    statuses = pod["status"].get("containerStatuses", ())
    return next((status["state"] for status in statuses if status["name"] == CONTAINER), {})


def _is_running(pod: Manifest) -> bool:
    return "running" in _container_state(pod) and bool(pod["status"].get("podIPs")) and not terminating(pod)


def _state_of(pod: Manifest | None) -> tuple[str | None, bool]:
    """Why a pod does not run, and whether that is a fault rather than a wait for a node or a download."""
    if pod is None:
        return None, True
    for detail in _container_state(pod).values():
        words = ": ".join(filter(None, (detail.get("reason"), detail.get("message", "").strip())))
        return words or "it has no address", "reason" in detail and detail["reason"] not in _STARTING
    reasons = [one.get("message") for one in (pod["status"], *pod["status"].get("conditions", ()))]
    return next(filter(None, reasons), "no node runs it"), False
