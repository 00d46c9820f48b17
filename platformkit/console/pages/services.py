"""WebServices: deploy, watch, edit, scale, restart and delete."""

from fractions import Fraction

from fastapi import APIRouter, Response

from platformkit.api.operations import namespaces, pods, webservices
from platformkit.api.parameters import Label
from platformkit.client import NotFound
from platformkit.console.pages import service_form
from platformkit.console.pages.forms import Form, whole_number
from platformkit.console.pages.places import in_namespace, live_in, require
from platformkit.console.pages.viewer import GET_AND_POST, Context, Viewer, Viewing
from platformkit.errors import FieldRefused
from platformkit.model import Manifest, parse_quantity
from platformkit.webservice import api
from platformkit.workloads import GpuRequest
from tenancy.api.budget import GPUS

router = APIRouter(prefix="/namespaces/{namespace}")


@router.api_route("/deploy", methods=GET_AND_POST)
async def deploy(viewer: Viewing, namespace: Label) -> Response:
    at = await in_namespace(viewer, namespace)
    require(at.may.deploy, "deploy here", "an owner")
    defaults = service_form.values_of(api.WebServiceSpec(image="IMAGE").to_manifest())
    form = viewer.form({"name": ""} | defaults | {"image": ""})
    if viewer.posted:
        with form.catch_errors():
            service = webservices.NewWebService.model_validate({"name": form["name"], "spec": _spec({}, form)})
            await webservices.deploy_web_service(viewer.session, namespace, service)
            return await viewer.go(f"{at.path}/services/{service.name}")
    return await viewer.show("deploy.html", at=at, form=form, gpus=await _gpu_choices(viewer, namespace, None))


@router.api_route("/services/{name}", methods=GET_AND_POST)
async def show_and_scale(viewer: Viewing, namespace: Label, name: Label) -> Response:
    service = await _get(viewer, namespace, name)
    form = viewer.form({"replicas": service.replicas})
    if viewer.posted:
        with form.catch_errors(otherwise="replicas"):
            at = await in_namespace(viewer, namespace)
            scale = webservices.Scale.model_validate({"replicas": whole_number(form["replicas"])})
            await webservices.scale_web_service(viewer.session, namespace, name, scale)
            return await viewer.go(f"{at.path}/services/{name}")

    async def read() -> Context:
        nonlocal service
        # The watch has the state, and the spec is read again only when it has changed.
        state = viewer.latest("WebService", name, service)
        if state is None or state.version != service.version:
            state = service = await _get(viewer, namespace, name)
        if not viewer.posted:
            form.values["replicas"] = str(service.replicas)
        found = await viewer.objects("Pod", pods.list_pods, namespace, name)
        return {
            "at": await in_namespace(viewer, namespace),
            "service": state,
            "spec": service.spec,
            "each": _each(service.spec, state.gpu_tier),
            "pods": [pod for pod in found if pod.web_service == name],
            "form": form,
        }

    return await live_in(viewer, namespace, "service.html", read, "WebService", "Pod")


@router.api_route("/services/{name}/edit", methods=GET_AND_POST)
async def edit(viewer: Viewing, namespace: Label, name: Label) -> Response:
    at = await in_namespace(viewer, namespace)
    require(at.may.edit, "change services here", "an owner")
    service = await _get(viewer, namespace, name)
    stored = service.spec.to_manifest()
    form = viewer.form(service_form.values_of(stored) | {"version": service.version})
    if viewer.posted:
        with form.catch_errors():
            body = webservices.WebServiceEdit.model_validate({"version": form["version"], "spec": _spec(stored, form)})
            await webservices.edit_web_service(viewer.session, namespace, name, body)
            return await viewer.go(f"{at.path}/services/{name}", "saved")
    gpus = await _gpu_choices(viewer, namespace, service.spec.gpu)
    return await viewer.show("edit.html", at=at, form=form, gpus=gpus, service=service)


@router.post("/services/{name}/restart")
async def restart(viewer: Viewing, namespace: Label, name: Label) -> Response:
    await webservices.restart_web_service(viewer.session, namespace, name)
    return await viewer.go(f"/namespaces/{namespace}/services/{name}", "restarted")


@router.api_route("/services/{name}/delete", methods=GET_AND_POST)
async def delete(viewer: Viewing, namespace: Label, name: Label) -> Response:
    at = await in_namespace(viewer, namespace)
    require(at.may.delete, "delete services here", "an owner")
    service = await _get(viewer, namespace, name)
    form = viewer.form({"confirm": ""})
    if viewer.posted:
        with form.catch_errors():
            form.confirm(name)
            await webservices.delete_web_service(viewer.session, namespace, name)
            return await viewer.go(at.path, "service-deleted")
    return await viewer.show("delete_service.html", at=at, form=form, service=service)


async def _get(viewer: Viewer, namespace: str, name: str) -> webservices.WebServiceView:
    try:
        return await webservices.get_web_service(viewer.session, namespace, name)
    except NotFound:
        raise NotFound(404, "NotFound", f'there is no service "{name}" here; it may have been deleted') from None


async def _gpu_choices(viewer: Viewer, namespace: str, present: GpuRequest | None) -> dict[str, str]:
    """The tiers that the namespace may use. What a service has now stays a choice, so that an edit cannot drop it."""
    choices = {"": "None"}
    for tier in (await namespaces.list_gpu_tiers(viewer.session, namespace)).items:
        if tier.usable:
            about = [f"{tier.min_gib} GiB or more" * bool(tier.min_gib), f"{tier.remaining} free" * bool(tier.budget)]
            choices[tier.name] = ", ".join(filter(None, [tier.name, *about]))
    if present:
        choices.setdefault(present.tier or service_form.BY_MEMORY, present.tier or f"Any with {present.min_vram}")
    return choices


def _spec(stored: Manifest, form: Form) -> Manifest:
    """Checks the image and the health path here, because pydantic's errors for them show a regular expression."""
    if len(form.require("image", "name an image, such as ghcr.io/acme/shop:1.4").split()) > 1:
        raise FieldRefused("image", "an image has no spaces; write it like ghcr.io/acme/shop:1.4")
    if form["healthPath"][:1] not in ("", "/"):
        raise FieldRefused("healthPath", "start it with a slash, as in /healthz")
    return service_form.changed(stored, form.values)


def _each(spec: api.WebServiceSpec, tier: str | None) -> dict[str, Fraction]:
    """What one replica reserves. `tier` is the one that the controller chose."""
    each = {"cpu": parse_quantity(spec.resources.cpu), "memory": parse_quantity(spec.resources.memory)}
    if spec.gpu and (tier := spec.gpu.tier or tier):
        each[GPUS + tier] = Fraction(spec.gpu.count)
    return each
