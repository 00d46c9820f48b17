"""WebServices."""

import contextlib
import re
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from fastapi import Query
from pydantic import AfterValidator, Field

from platformkit.api.parameters import PAGE_SIZE, After, Caller, DryRun, Label, Limit
from platformkit.api.schemas import Body, Page, View
from platformkit.api.versions import Version, version_of, write_if_unchanged
from platformkit.client import Client, Unreadable
from platformkit.client.codec import decode
from platformkit.errors import InputError, Refused
from platformkit.gateway.session import as_user
from platformkit.model import Manifest
from platformkit.model.kinds import DEPLOYMENTS
from platformkit.model.metadata import is_owned_by, terminating
from platformkit.model.patch import at_version
from platformkit.model.status import ready_condition, stalled_condition
from platformkit.webservice import WebService, api
from platformkit.webservice.room import require_room

_KIND = WebService.resource_kind
_NAME = "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
_RESTARTED = "kubectl.kubernetes.io/restartedAt"


class WebServiceSummary(View):
    name: str
    namespace: str
    image: str
    state: Literal["Ready", "Reconciling", "Stalled", "Deleting"]
    """Stalled needs someone to act; Reconciling may only need time."""
    reason: str
    message: str
    """Why it is not ready, and what to do."""
    replicas: int
    """As the spec asks."""
    available_replicas: int
    url: str | None
    gpu_tier: str | None
    created: str
    version: Version
    """It changes with the spec."""

    @classmethod
    def of(cls, obj: Manifest, **more: object) -> Self:
        metadata = obj["metadata"]
        status = obj.get("status", {})
        ready = ready_condition(obj)
        state = "Ready" if ready and ready.status == "True" else "Stalled" if stalled_condition(obj) else "Reconciling"
        return cls(
            name=metadata["name"],
            namespace=metadata["namespace"],
            image=obj["spec"]["image"],
            state="Deleting" if terminating(obj) else state,
            reason=ready.reason if ready else "Pending",
            message=ready.message if ready else "waiting for the controller to take it up",
            replicas=obj["spec"]["replicas"],
            available_replicas=status.get("availableReplicas", 0),
            url=status.get("url"),
            gpu_tier=status.get("gpuTier"),
            created=metadata["creationTimestamp"],
            version=version_of(obj),
            **more,
        )


class WebServiceView(WebServiceSummary):
    spec: api.WebServiceSpec


class WebServicePage(Page[WebServiceSummary]): ...


def _usable(name: str) -> str:
    """The CRD has these rules too, but its refusal names no field."""
    if not re.fullmatch(_NAME, name):
        raise InputError("use up to 63 lower-case letters, digits and dashes, starting with a letter")
    if name.startswith("platformkit"):
        raise InputError("names that start with platformkit are the platform's; choose another")
    return name


class NewWebService(Body):
    name: Annotated[str, AfterValidator(_usable), Field(json_schema_extra={"pattern": _NAME})]
    spec: api.WebServiceSpec


class WebServiceEdit(Body):
    version: Version
    """As it was read."""
    spec: api.WebServiceSpec
    """All of it: what is left out goes back to its default."""


class Scale(Body):
    replicas: int = Field(ge=1, le=10)
    version: Version | None = None
    """Give it if the number was worked out from what you read."""


async def list_web_services(
    session: Caller, namespace: Label, limit: Limit = PAGE_SIZE, after: After = None
) -> WebServicePage:
    """By name, without their specs."""
    page = await session.page(_KIND, namespace=namespace, size=limit, after=after)
    return WebServicePage(items=[WebServiceSummary.of(obj) for obj in page.items], next=page.next)


async def get_web_service(session: Caller, namespace: Label, name: Label) -> WebServiceView:
    """With its spec, and the version that an edit needs."""
    return _view(await session.get(_KIND, name, namespace=namespace))


async def deploy_web_service(
    session: Caller, namespace: Label, body: NewWebService, dry_run: DryRun = False
) -> WebServiceView:
    """Refused if it does not fit the budget. Else it answers at once, and the state says when it is ready."""
    service = WebService.new(body.name, namespace=namespace, **dict(body.spec))
    with as_user(session, "create", WebService, body.name, namespace, dry_run=dry_run) as client:
        await require_room(client, service)
        return _view((await client.create(service, dry_run=dry_run)).to_manifest())


async def edit_web_service(
    session: Caller, namespace: Label, name: Label, body: WebServiceEdit, dry_run: DryRun = False
) -> WebServiceView:
    """Replace the spec. If someone has changed it since `version`, that is a 409."""
    with as_user(session, "replace", WebService, name, namespace, dry_run=dry_run) as client:

        async def write(live: Manifest) -> Manifest:
            await _require_room(client, live, body.spec.to_manifest())
            # Not a merge patch, which cannot store the null that removes a field in podOverrides.
            return await client.replace(live | {"spec": body.spec.to_manifest()}, dry_run=dry_run)

        return _view(await write_if_unchanged(client, _KIND, namespace, name, body.version, write))


async def scale_web_service(session: Caller, namespace: Label, name: Label, body: Scale) -> WebServiceView:
    """Set the number of replicas, and nothing else."""
    with as_user(session, "scale", WebService, name, namespace) as client:

        async def write(live: Manifest) -> Manifest:
            await _require_room(client, live, live["spec"] | {"replicas": body.replicas})
            patch = at_version(live, {"spec": {"replicas": body.replicas}})
            return await client.patch(_KIND, name, patch, namespace=namespace)

        return _view(await write_if_unchanged(client, _KIND, namespace, name, body.version, write))


async def restart_web_service(session: Caller, namespace: Label, name: Label) -> None:
    """Replace its pods one by one, as `kubectl rollout restart` does."""
    with as_user(session, "restart", WebService, name, namespace) as client:
        uid = (await client.get(_KIND, name, namespace=namespace))["metadata"]["uid"]
        deployment = await client.find(DEPLOYMENTS, name, namespace=namespace)
        if not (deployment and is_owned_by(deployment, uid)):
            raise Refused(f'WebService "{name}" has no pods to restart; its message says why')
        # Finer than kubectl's seconds, so that a second restart is never the same as the first.
        template = {"metadata": {"annotations": {_RESTARTED: datetime.now(UTC).isoformat()}}}
        patch = {"metadata": {"uid": deployment["metadata"]["uid"]}, "spec": {"template": template}}
        await client.patch(DEPLOYMENTS, name, patch, namespace=namespace)


async def delete_web_service(
    session: Caller,
    namespace: Label,
    name: Label,
    version: Annotated[str | None, Query(max_length=100, description="Only if it is still as it was read.")] = None,
) -> None:
    """With its pods and its address."""
    with as_user(session, "delete", WebService, name, namespace) as client:

        async def write(live: Manifest) -> None:
            await client.delete(_KIND, name, namespace=namespace, resource_version=_seen(live) if version else None)

        await write_if_unchanged(client, _KIND, namespace, name, version, write)


async def _require_room(client: Client, live: Manifest, spec: Manifest) -> None:
    with contextlib.suppress(Unreadable):  # what kubectl stored must still be corrected
        await require_room(client, decode(WebService, live | {"spec": spec}), decode(WebService, live))


def _seen(obj: Manifest) -> str:
    return str(obj["metadata"]["resourceVersion"])


def _view(obj: Manifest) -> WebServiceView:
    return WebServiceView.of(obj, spec=api.WebServiceSpec.from_manifest(obj["spec"]))
