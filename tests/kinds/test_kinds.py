import json
import subprocess
import sys
from importlib import import_module
from typing import Annotated

import pytest
import yaml

import platformkit
from platformkit import CustomResource, Immutable, Model, ObjectMeta, model
from platformkit.client import ApiError
from platformkit.crd import definition, diff, register
from platformkit.kinds import apps_v1, batch_v1, core_v1
from platformkit.sandbox.binaries import DEFAULT_KUBERNETES
from tests.crd.conftest import group  # noqa: F401
from tests.kinds import regenerate
from tests.runtime.kinds import passes, run
from tests.support.waiting import eventually

POD = """
containers:
  - name: web
    image: web
    env: [{name: A, value: ""}, {name: A, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
    ports: [{containerPort: 80, hostIP: 127.0.0.1}]
    resources: {requests: {cpu: 0.5, memory: 1Gi}}
    readinessProbe: {httpGet: {port: http}}
    livenessProbe: {grpc: {port: 80}}
volumes:
  - {name: a, emptyDir: {}}
  - {name: b, projected: {}}
  - {name: c, ephemeral: {volumeClaimTemplate: {spec: CLAIM}}}
tolerations: [{operator: Exists}]
""".replace("CLAIM", CLAIM := "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
TEMPLATE = {"metadata": {"labels": {"a": "b"}}, "spec": yaml.safe_load(POD)}
WORKLOAD = {"selector": {"matchLabels": {"a": "b"}}, "template": TEMPLATE}
JOB = {"template": {"spec": TEMPLATE["spec"] | {"restartPolicy": "Never"}}}
BINDING = (
    "{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: a}, subjects: [{kind: User, name: a}]}"
)
SAMPLES = {
    "core_v1.ConfigMap": "{data: {a: b}, binaryData: {c: /w==}, immutable: true}",
    "core_v1.LimitRange": "{}",
    "core_v1.Namespace": "{}",
    "core_v1.Node": "spec: {podCIDR: 10.0.0.0/24, taints: [{key: a, effect: NoSchedule}]}",
    "core_v1.PersistentVolumeClaim": f"spec: {CLAIM}",
    "core_v1.Pod": {"spec": TEMPLATE["spec"]},
    "core_v1.ResourceQuota": "spec: {hard: {pods: 1000}}",
    "core_v1.Secret": "stringData: {a: b}",
    "core_v1.Service": "spec: {ports: [{port: 80, targetPort: http}]}",
    "core_v1.ServiceAccount": "imagePullSecrets: [{name: a}]",
    "apps_v1.DaemonSet": {"spec": WORKLOAD},
    "apps_v1.Deployment": {"spec": WORKLOAD},
    "apps_v1.ReplicaSet": {"spec": WORKLOAD},
    "apps_v1.StatefulSet": {
        "spec": WORKLOAD | yaml.safe_load(f"volumeClaimTemplates: [{{metadata: {{name: d}}, spec: {CLAIM}}}]")
    },
    "autoscaling_v2.HorizontalPodAutoscaler": """
        spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}""",
    "batch_v1.CronJob": {"spec": {"schedule": "@daily", "jobTemplate": {"spec": JOB}}},
    "batch_v1.Job": {"spec": JOB},
    "networking_v1.Ingress": "spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}",
    "networking_v1.NetworkPolicy": "spec: {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/9]}}]}]}",
    "policy_v1.PodDisruptionBudget": "spec: {maxUnavailable: 10%, selector: {}}",
    "rbac_v1.ClusterRole": "rules: [{nonResourceURLs: [/a], verbs: [get]}]",
    "rbac_v1.ClusterRoleBinding": BINDING,
    "rbac_v1.Role": "{}",
    "rbac_v1.RoleBinding": BINDING,
}


def without_nulls(node):
    """To Kubernetes' own kinds, a null is an absent field."""
    if isinstance(node, dict):
        return {key: without_nulls(value) for key, value in node.items() if value is not None}
    return list(map(without_nulls, node)) if isinstance(node, list) else node


async def test_the_modules_are_what_the_servers_schema_gives(sandbox, client):
    if not sandbox.version.startswith(f"{DEFAULT_KUBERNETES}."):
        pytest.skip(f"the modules are those of Kubernetes {DEFAULT_KUBERNETES}")
    stored = {path: path.read_text(encoding="utf-8") for path in regenerate.FOLDER.glob("*_v*.py")}
    assert await regenerate.generate(client) == stored, "run `python -m tests.kinds.regenerate`"


async def test_each_kind_is_written_and_read_back_as_the_server_has_it(client, sandbox_namespace):
    assert {name.partition(".")[2] for name in SAMPLES} == set(" ".join(regenerate.KINDS.values()).split())
    for name, sample in SAMPLES.items():
        module, _, kind = name.partition(".")
        cls = getattr(import_module(f"platformkit.kinds.{module}"), kind)
        metadata = {"name": "typed", "namespace": sandbox_namespace if cls.resource_kind.namespaced else None}
        obj = cls.model_validate(
            {"metadata": metadata} | (yaml.safe_load(sample) if isinstance(sample, str) else sample)
        )
        stored = await client.create(obj.to_manifest(), dry_run=True)
        stored["metadata"].pop("managedFields", None)
        assert cls.from_manifest(stored).to_manifest() == without_nulls(stored), name


def test_an_edit_keeps_what_a_newer_kubernetes_added():
    spec = {"containers": [{"name": "a", "imagePullPolicy": "Sometimes", "newer": 1}]}
    pod = core_v1.Pod.from_manifest({"spec": spec})
    pod.spec.containers[0].image = "b"
    assert pod.to_manifest()["spec"] == {"containers": [spec["containers"][0] | {"image": "b"}]}


def test_a_kind_has_one_class_wherever_it_is_imported_from():
    assert platformkit.ConfigMap is model.ConfigMap is core_v1.ConfigMap
    kinds = [cls for cls in map(model.__getattr__, model.__all__) if hasattr(cls, "resource_kind")]
    assert len(kinds) == 14 and all(cls.__module__.startswith("platformkit.kinds.") for cls in kinds)
    empty = model.ConfigMap.new("a")
    assert "data" not in empty.to_manifest()
    empty.data["key"] = "value"
    assert empty.to_manifest()["data"] == {"key": "value"} and model.ConfigMap.new("b").data == {}


def test_a_secret_does_not_show_its_values():
    assert "hunter" not in repr(core_v1.Secret(data={"a": "hunter"}, string_data={"b": "hunter"}))


async def test_a_crd_validates_the_templates_that_it_embeds(client, sandbox, group, sandbox_namespace):  # noqa: F811
    class RunSpec(Model):
        job_template: batch_v1.JobTemplateSpec
        template: Annotated[core_v1.PodTemplateSpec | None, Immutable()] = None
        claims: list[core_v1.PersistentVolumeClaim] = []

    class Run(CustomResource, group=group, version="v1"):
        spec: RunSpec

    # `kubectl apply` keeps a copy in an annotation, and those end at 256 KiB.
    assert len(json.dumps(definition(Run), separators=(",", ":"))) < 128 * 1024
    await register(client, Run)
    assert await diff(client, Run) == []

    made = await client.create(Run.new("a", namespace=sandbox_namespace, job_template={"spec": JOB}, template=TEMPLATE))
    job = await client.create(
        batch_v1.Job(metadata=ObjectMeta(name="a", namespace=made.namespace), spec=made.spec.job_template.spec)
    )
    assert job.spec.template.spec.containers[0].resources.requests == {"cpu": "500m", "memory": "1Gi"}

    claim = core_v1.PersistentVolumeClaim.new("data", resources={"requests": {"storage": "1Gi"}})
    edited = await client.update(Run, "a", lambda obj: obj.spec.claims.append(claim), namespace=sandbox_namespace)
    assert edited.spec.claims == [claim]

    container = {"name": "a", "image": "a"}
    for pod, error in (
        ({"contianers": 7}, "contianers|containers: Required"),
        ({"containers": 7}, "must be of type array"),
        ({"containers": [container], "restartPolicy": "Nevr"}, "Unsupported value"),
        ({"containers": [container | {"resources": {"limits": {"memory": "1GB"}}}]}, "should match"),
    ):
        bad = made.to_manifest() | {"metadata": {"name": "b", "namespace": sandbox_namespace}}
        bad["spec"] = {"jobTemplate": {"spec": {"template": {"spec": pod}}}}
        with pytest.raises(ApiError, match=error):
            await client.create(bad)


def test_nothing_loads_the_typed_kinds_or_the_importer_unasked():
    code = (
        "import sys, platformkit.cli.crd, tenancy; tenancy.create; from platformkit import Manager; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "platformkit.crd.resource" in loaded
    assert [
        name for name in loaded if name.startswith(("platformkit.kinds", "platformkit.crd.importing", "mypy"))
    ] == []


async def test_a_controller_watches_and_makes_typed_kinds_and_leaves_their_status_alone(
    client, proxy, proxied, sandbox_namespace
):
    async def expose(app, ctx):
        await ctx.apply(core_v1.Service.new(app.name, selector=app.spec.selector.match_labels, cluster_ip="None"))
        ctx.requeue(0.01)

    await client.create(apps_v1.StatefulSet.new("a", namespace=sandbox_namespace, replicas=0, **WORKLOAD))
    async with run(proxied, sandbox_namespace, expose, kind=apps_v1.StatefulSet, owns=[core_v1.Service]) as running:
        await eventually(lambda: passes(running) >= 5)
    assert (await client.get(core_v1.Service, "a", namespace=sandbox_namespace)).spec.selector == {"a": "b"}
    assert len(proxy.writes) == 1
