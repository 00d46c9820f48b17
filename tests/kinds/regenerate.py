"""Writes the modules of `platformkit.kinds` from a sandbox's own schema: `python -m tests.kinds.regenerate`."""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from platformkit import Client, Kind
from platformkit.crd.importing.classes import Class, Classes, Type
from platformkit.crd.importing.definitions import Schema
from platformkit.crd.importing.module import render
from platformkit.sandbox import Sandbox
from tests.support.commands import ROOT

FOLDER = ROOT / "platformkit" / "kinds"
KINDS = {
    "v1": "ConfigMap LimitRange Namespace Node PersistentVolumeClaim Pod ResourceQuota Secret Service ServiceAccount",
    "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "networking.k8s.io/v1": "Ingress NetworkPolicy",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
}
OURS = {"ObjectMeta": "ObjectMeta", "Quantity": "Quantity", "IntOrString": "int | str", "Time": "str"}
# The schema calls these required, and the server stores an object without them.
OPTIONAL = {("LimitRangeSpec", "limits")}
SECRET = {("Secret", "data"), ("Secret", "stringData")}
# So that `config_map.data["key"] = value` works on an empty one too.
NEVER_NONE = {("ConfigMap", "data"), *SECRET}


class BuiltIn(Classes):
    """The API server's schema names its types, where a CRD writes each one out."""

    def __init__(self, schemas, kinds):
        super().__init__()
        self._schemas = schemas
        self._kinds = kinds
        self._made = {}

    def type_of(self, schema, path):
        if not (key := schema.title):
            return super().type_of(schema, path)
        return Type(OURS.get(key.rpartition(".")[2]) or self.named(key))

    def named(self, key):
        if key not in self._made:
            *_, group, version, name = key.split(".")
            schema = Schema.model_validate(bare(self._schemas[key]))
            if key in self._kinds:
                made = self.add_kind(self._kinds[key], schema, (name,))
            else:
                self.all.append(made := self.new_class(schema, (name,)))
            made.name = name
            made.module = f"{group}_{version}"
            adjust(made)
            self._made[key] = made
        return self._made[key]


def bare(schema):
    """Without its prose, and without its defaults: those are mostly Go's zero values. A reference becomes a title."""
    (schema,) = schema.get("allOf", [schema])
    if "$ref" in schema:
        return {"title": schema["$ref"].rpartition("/")[2]}
    kept = {key: value for key, value in schema.items() if key not in ("description", "default")}
    kept |= {key: bare(kept[key]) for key in ("items", "additionalProperties") if key in kept}
    return kept | {"properties": {name: bare(field) for name, field in kept.get("properties", {}).items()}}


def adjust(cls):
    for attribute in cls.attributes:
        inner = attribute.type.inner
        if (cls.name, attribute.key) in OPTIONAL:
            attribute.required = False
        if (cls.name, attribute.key) in NEVER_NONE:
            attribute.default = "{}"
            attribute.options = ("exclude_if=lambda data: not data",)
        if (cls.name, attribute.key) in SECRET:
            attribute.options += ("repr=False",)
        # The schema calls nearly every spec optional, though the server always has one.
        if attribute.key == "spec" and isinstance(inner, Class):
            if any(each.required for each in inner.attributes):
                attribute.required = True
            elif cls.kind:
                attribute.default = f"Field(default_factory={inner.name})"


async def generate(client):
    """The text of each module, by its path."""
    schemas, kinds = {}, {}
    for api_version, names in KINDS.items():
        path = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
        found = json.loads(await client.request("GET", f"/openapi/v3{path}"))["components"]["schemas"]
        schemas |= found
        served = json.loads(await client.request("GET", path))["resources"]
        for name in names.split():
            (resource,) = (each for each in served if each["kind"] == name and "/" not in each["name"])
            kind = Kind(api_version, name, resource["name"], resource["namespaced"])
            wanted = {"group": kind.group, "version": kind.version, "kind": name}
            (key,) = (key for key in found if wanted in found[key].get("x-kubernetes-group-version-kind", ()))
            kinds[key] = kind
    classes = BuiltIn(schemas, kinds)
    for key in kinds:
        classes.named(key)
    server = json.loads(await client.request("GET", "/version"))
    version = ".".join(server["gitVersion"].removeprefix("v").split(".")[:2])
    modules = {}
    for module in sorted({each.module for each in classes.all}):
        title = f"{module.replace('_', '/')} of Kubernetes {version}. Generated by `python -m tests.kinds.regenerate`."
        modules[FOLDER / f"{module}.py"] = formatted(render([c for c in classes.all if c.module == module], title))
    return modules


def formatted(source):
    command = [sys.executable, "-m", "ruff", "format", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True, cwd=ROOT).stdout


async def main(kubeconfig):
    async with Client.connect(kubeconfig) as client:
        for path, text in (await generate(client)).items():
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder)) as sandbox:
        asyncio.run(main(sandbox.kubeconfig))
