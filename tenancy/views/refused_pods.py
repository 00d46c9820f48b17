"""The workloads whose pods are being refused now, and why, as their controllers report it."""

import contextlib
import re
from collections.abc import Collection, Sequence

from platformkit.client import Client, Forbidden
from platformkit.client.batch import each
from platformkit.client.denials import DENIED
from platformkit.model import Deployment, Manifest
from platformkit.model.kinds import EVENTS
from platformkit.model.status import condition_of
from tenancy.planning.workloads import KINDS

_OTHERS = {kind.kind: kind for kind in KINDS if kind.kind not in ("Deployment", "CronJob", "Pod")}
_PREAMBLE = re.compile(rf"^.*? is forbidden: (ValidatingAdmissionPolicy .*? {DENIED})?", re.DOTALL)
_LONGEST = 600
_MOST = 20
_FEW = 20


async def refused_pods(client: Client, namespaces: Collection[str]) -> dict[str, list[str]]:
    """By namespace, as far as the caller may read."""
    found: dict[str, list[str]] = {name: [] for name in namespaces}

    async def read(scope: str | None) -> None:
        failures = await client.list(Deployment.resource_kind, namespace=scope, transform=_replica_failure)
        # The other kinds say it only in Events, which outlast the trouble.
        events = await client.list(EVENTS, namespace=scope, fields={"reason": "FailedCreate"}, transform=_from_event)
        latest = {(one["namespace"], one["kind"], one["name"]): one for one in sorted(events, key=lambda e: e["time"])}
        for failure in (*failures, *latest.values()):
            lines = found.get(failure["namespace"])
            if lines is not None and len(lines) < _MOST and await _lacks_pods(client, failure):
                lines.append(f"{failure['kind']} {failure['name']}: {_PREAMBLE.sub('', failure['why'])}"[:_LONGEST])

    async def read_if_allowed(scope: str | None) -> None:
        with contextlib.suppress(Forbidden):
            await read(scope)

    is_wide = len(namespaces) > _FEW and await client.may("list", EVENTS)
    scopes: Sequence[str | None] = [None] if is_wide else list(namespaces)
    await each(read_if_allowed, scopes, width=8)
    return found


def _replica_failure(deployment: Manifest) -> Manifest | None:
    failure = condition_of(deployment, "ReplicaFailure")
    if failure.get("status") != "True" or failure.get("reason") != "FailedCreate":
        return None
    place = {key: deployment["metadata"][key] for key in ("namespace", "name")}
    return place | {"kind": deployment["kind"], "why": failure.get("message", "")[: 2 * _LONGEST]}


def _from_event(event: Manifest) -> Manifest | None:
    about = event["involvedObject"]
    if about.get("kind") not in _OTHERS or not re.fullmatch(r"[a-z0-9][-.a-z0-9]{0,252}", about.get("name", "")):
        return None
    when = event.get("lastTimestamp") or event["metadata"]["creationTimestamp"]
    place = {"namespace": event["metadata"]["namespace"], "kind": about["kind"], "name": about["name"]}
    return place | {"uid": about.get("uid"), "time": when, "why": event.get("message", "")[: 2 * _LONGEST]}


async def _lacks_pods(client: Client, failure: Manifest) -> bool:
    if failure["kind"] not in _OTHERS:
        return True
    live = await client.find(_OTHERS[failure["kind"]], failure["name"], namespace=failure["namespace"])
    if live is None or live["metadata"]["uid"] != failure["uid"]:
        return False
    if any(owner["kind"] == "Deployment" for owner in live["metadata"].get("ownerReferences", ())):
        return False  # which has said so itself
    status = live.get("status", {})
    if live["kind"] == "Job":
        return not (status.get("active") or condition_of(live, "Complete", "Failed"))
    if live["kind"] == "DaemonSet":
        return bool(status.get("currentNumberScheduled", 0) < status.get("desiredNumberScheduled", 0))
    return bool(status.get("replicas", 0) < live["spec"].get("replicas", 1))
