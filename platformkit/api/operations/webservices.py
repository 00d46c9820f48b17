"""WebServices."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from fastapi import Query
from pydantic import AfterValidator, Field

from platformkit.api.parameters import PAGE_SIZE, After, Caller, DryRun, Label, Limit
from platformkit.api.schemas import Body, Page, View
from platformkit.api.versions import Version, at_version, version_of
from platformkit.errors import InputError, Refused
from platformkit.gateway.acting import acting
from platformkit.model import Deployment, Manifest
from platformkit.model.metadata import terminating
from platformkit.model.status import ready_condition, stalled_condition
from platformkit.webservice import WebService, api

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
    """It answers at once. The state then says when the replicas are ready, or why they are not."""
    service = WebService.new(body.name, namespace=namespace, **dict(body.spec))
    return _view((await session.create(service, dry_run=dry_run)).to_manifest())


async def edit_web_service(
    session: Caller, namespace: Label, name: Label, body: WebServiceEdit, dry_run: DryRun = False
) -> WebServiceView:
    """Replace the spec. If someone has changed it since `version`, that is a 409."""
    with acting(session, "replace", WebService, name, namespace, dry_run=dry_run) as client:

        async def write(live: Manifest) -> Manifest:
            # Not a merge patch, which cannot store the null that removes a field in podOverrides.
            return await client.replace(live | {"spec": body.spec.to_manifest()}, dry_run=dry_run)

        return _view(await at_version(client, _KIND, namespace, name, body.version, write))


async def scale_web_service(session: Caller, namespace: Label, name: Label, body: Scale) -> WebServiceView:
    """Set the number of replicas, and nothing else."""
    with acting(session, "scale", WebService, name, namespace) as client:

        async def write(live: Manifest) -> Manifest:
            patch = {"metadata": {"resourceVersion": _seen(live)}, "spec": {"replicas": body.replicas}}
            return await client.patch(_KIND, name, patch, namespace=namespace)

        return _view(await at_version(client, _KIND, namespace, name, body.version, write))


async def restart_web_service(session: Caller, namespace: Label, name: Label) -> None:
    """Replace its pods one by one, as `kubectl rollout restart` does."""
    with acting(session, "restart", WebService, name, namespace) as client:
        uid = (await client.get(_KIND, name, namespace=namespace))["metadata"]["uid"]
        deployment = await client.find(Deployment, name, namespace=namespace)
        if not (deployment and any(owner.uid == uid for owner in deployment.metadata.owner_references)):
            raise Refused(f'WebService "{name}" has no pods to restart; its message says why')
        # Finer than kubectl's seconds, so that a second restart is never the same as the first.
        template = {"metadata": {"annotations": {_RESTARTED: datetime.now(UTC).isoformat()}}}
        patch = {"metadata": {"uid": deployment.metadata.uid}, "spec": {"template": template}}
        await client.patch(Deployment.resource_kind, name, patch, namespace=namespace)


async def delete_web_service(
    session: Caller,
    namespace: Label,
    name: Label,
    version: Annotated[str | None, Query(max_length=100, description="Only if it is still as it was read.")] = None,
) -> None:
    """With its pods and its address."""
    with acting(session, "delete", WebService, name, namespace) as client:

        async def write(live: Manifest) -> None:
            await client.delete(_KIND, name, namespace=namespace, resource_version=_seen(live) if version else None)

        await at_version(client, _KIND, namespace, name, version, write)


def _seen(obj: Manifest) -> str:
    return str(obj["metadata"]["resourceVersion"])


def _view(obj: Manifest) -> WebServiceView:
    return WebServiceView.of(obj, spec=api.WebServiceSpec.from_manifest(obj["spec"]))
