"""A pasted manifest, checked against a namespace."""

from fastapi import APIRouter, Response

from platformkit.api.operations import check
from platformkit.api.parameters import Label
from platformkit.console.pages.places import in_namespace
from platformkit.console.pages.viewer import FORM, Viewing
from platformkit.files.writing import dump_yaml

router = APIRouter()


@router.api_route("/namespaces/{namespace}/check", methods=FORM)
async def check_manifests(viewer: Viewing, namespace: Label) -> Response:
    at = await in_namespace(viewer, namespace)
    form = viewer.form({"manifests": ""})
    report = None
    if viewer.posted:
        with form.refusals(otherwise="manifests"):
            form.require("manifests", "paste YAML or JSON")
            pasted = check.Manifests(manifests=form.values["manifests"])
            report = await check.check_manifests(viewer.session, namespace, pasted)
    patch = dump_yaml([report.tenant_patch]) if report and report.tenant_patch else None
    return await viewer.show("check.html", at=at, form=form, report=report, patch=patch)
