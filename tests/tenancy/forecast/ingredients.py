"""Workloads and limits, drawn at random or spelt out."""

from tenancy.guards import samples
from tests.tenancy.forecast.cluster import SAFE
from tests.tenancy.importing.existing import obj, quota

GPU = "nvidia.com/gpu"


def template(app, cpu=None, *, limit=None, gpus=0, secure=True, container=None, version="1", marks=None, **spec):
    resources = {"requests": {"cpu": cpu, "memory": "64Mi"} if cpu else {}, "limits": {}}
    resources["limits"] |= {"cpu": limit, "memory": "256Mi"} if limit else {}
    resources["limits"] |= {GPU: gpus} if gpus else {}
    main = {"name": "main", "image": "app:1", "resources": resources} | (container or {})
    main["securityContext"] = SAFE if secure else {"runAsUser": 0}
    metadata = {"labels": {"app": app}, "annotations": {"version": version} | (marks or {})}
    return {"metadata": metadata, "spec": {"terminationGracePeriodSeconds": 0, "containers": [main], **spec}}


def replicated(kind, pod, replicas=1, **spec):
    name = pod["metadata"]["labels"]["app"]
    spec |= {"selector": {"matchLabels": {"app": name}}, "template": pod}
    return obj("apps/v1", kind, name, spec=spec | ({} if replicas is None else {"replicas": replicas}))


def database(pod, replicas, size):
    claim = {"metadata": {"name": "data"}, "spec": samples.claim(resources={"requests": {"storage": size}})["spec"]}
    return replicated("StatefulSet", pod, replicas, volumeClaimTemplates=[claim], podManagementPolicy="Parallel")


def job(pod, **spec):
    pod = pod | {"spec": pod["spec"] | {"restartPolicy": "Never"}}
    return obj("batch/v1", "Job", pod["metadata"]["labels"]["app"], spec={"template": pod, "backoffLimit": 99, **spec})


def cron_job(pod):
    made = job(pod)
    spec = {"schedule": "0 0 30 2 *", "jobTemplate": {"spec": made["spec"]}}
    return obj("batch/v1", "CronJob", made["metadata"]["name"], spec=spec)


def hook(made, events, weight=0, policy="before-hook-creation"):
    marks = {"helm.sh/hook": events, "helm.sh/hook-weight": str(weight), "helm.sh/hook-delete-policy": policy}
    return samples.with_metadata(made, annotations=marks)


def autoscaler(name, least, most, api_version="apps/v1", kind="Deployment"):
    target = {"apiVersion": api_version, "kind": kind, "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": most}
    return obj("autoscaling/v2", "HorizontalPodAutoscaler", name, spec=spec)


def limit_range(**limit):
    return obj("v1", "LimitRange", "own", spec={"limits": [{"type": "Container"} | limit]})


def of_class(name):
    return {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": [name]}]}


def any_pod(rng, app, **given):
    cpu = rng.choice([None, None, "100m", "300m", "500m"])
    drawn = {"limit": rng.choice([None, "1"]) if cpu else None, "secure": rng.random() < 0.85}
    drawn |= {"priorityClassName": "low"} if rng.random() < 0.25 else {}
    return template(app, cpu, **drawn | given)


def any_limits(rng):
    """A team's own, or an admin's."""
    cpu = rng.choice(["500m", "1", "2", "4"])
    return rng.choice(
        [
            [],
            [],
            [limit_range(defaultRequest={"cpu": "250m", "memory": "32Mi"})],
            [limit_range(default={"cpu": "500m", "memory": "256Mi"}), quota("own", {"limits.cpu": "4"})],
            [limit_range(defaultRequest={"cpu": "200m"}), quota("own", {"cpu": cpu})],
            [
                quota("small", {"pods": "20"}, scopes=["BestEffort"]),
                quota("own", {"limits.cpu": "20"}, scopes=["NotBestEffort"]),
            ],
            [quota("own", {"pods": rng.choice(["2", "5"])}, scopes=["NotBestEffort"])],
            [quota("own", {"pods": rng.choice(["1", "3"])}, scopeSelector=of_class("low"))],
            [quota("own", {"requests.ephemeral-storage": rng.choice(["200Mi", "2Gi"])})],
            [quota("own", {"requests.cpu": cpu}, scopes=["NotTerminating"])],
            [quota("own", {"standard.storageclass.storage.k8s.io/requests.storage": rng.choice(["3Gi", "30Gi"])})],
        ]
    )
