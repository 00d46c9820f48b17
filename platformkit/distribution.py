"""The whole platform, put together: what `platformkit install` writes and `platformkit controller` runs."""

from packaging.version import Version

import tenancy
from platformkit.client import Client
from platformkit.errors import Refused
from platformkit.gateway.mynamespaces import MyNamespace, MyNamespaces
from platformkit.model import ChangeSet, Manifest
from platformkit.model.kinds import DEPLOYMENTS, NETWORK_POLICIES
from platformkit.model.metadata import annotation, key_of
from platformkit.runtime import Manager
from platformkit.runtime.manager.shipping import shipped
from platformkit.serving.registration import Address, api_service
from platformkit.version import __version__
from platformkit.webservice import api as webservice_api
from platformkit.webservice import reconcile
from tenancy.api import names
from tenancy.api.names import SYSTEM_NAMESPACE
from tenancy.controllers import access, event_counts, node_labels, permissions, platform, scheduled_verify, tenants
from tenancy.controllers.metrics import TenantGauges
from tenancy.installation import gitops
from tenancy.installation.install import first_platform, for_git, installation

NAME = "platformkit"
_METRICS_READER = {
    "apiVersion": "rbac.authorization.k8s.io/v1",
    "kind": "ClusterRole",
    "metadata": {"name": f"{NAME}-metrics-reader"},
    "rules": [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}],
}


def manager(mynamespaces: MyNamespaces | None = None) -> Manager:
    """The tenant, access, Platform, Event, node and WebService controllers."""
    gauges = TenantGauges()
    last_verify = scheduled_verify.LastVerify()
    return Manager(
        tenants.controller(gauges),
        access.controller(gauges),
        platform.controller(),
        event_counts.controller(),
        node_labels.controller(),
        scheduled_verify.controller(last_verify),
        reconcile.controller(),
        name=NAME,
        rules=[*permissions.RULES, *node_labels.RULES, *reconcile.RULES],
        services=[mynamespaces] if mynamespaces else [],
        collectors=[gauges, last_verify],
        private_metrics=True,
    )


def addons(image: str | None = None, *, mynamespaces: bool = False, in_git: bool = False) -> list[Manifest]:
    """What `install` adds to tenancy: the WebService API and, given an image, the controller."""
    objects = webservice_api.manifests()
    if image is None:
        return objects
    controller = manager(MyNamespaces() if mynamespaces else None)
    arguments = ["--log-format=json", *(["--mynamespaces"] if mynamespaces else [])]
    command = [NAME, "controller"]
    *others, deployment = shipped(controller, image, namespace=SYSTEM_NAMESPACE, command=command, arguments=arguments)
    if mynamespaces:
        registered = _api_service(others)
        if in_git:
            others.append(registered)
        else:
            role = next(obj for obj in others if key_of(obj) == ("ClusterRole", None, f"controller:{NAME}"))
            role["rules"].append(_may_create(registered))
    return [
        *objects,
        *others,
        _METRICS_READER,
        _network_policy(deployment, others),
        _disruption_budget(deployment),
        deployment,
    ]


def _network_policy(deployment: Manifest, others: list[Manifest]) -> Manifest:
    """Closes the metrics and the probes to tenants' pods. The API server, which calls our other ports, is no pod."""
    no_tenant = {"matchExpressions": [{"key": names.TENANT_LABEL, "operator": "DoesNotExist"}]}
    rules: list[Manifest] = [{"from": [{"namespaceSelector": no_tenant}]}]
    ports = (port for obj in others if obj["kind"] == "Service" for port in obj["spec"]["ports"])
    rules += [{"ports": [{"port": port["targetPort"]}]} for port in ports if port["targetPort"] != "metrics"]
    spec = {"podSelector": deployment["spec"]["selector"], "policyTypes": ["Ingress"], "ingress": rules}
    metadata = {"name": f"{NAME}-controller", "namespace": SYSTEM_NAMESPACE}
    return {
        "apiVersion": NETWORK_POLICIES.api_version,
        "kind": NETWORK_POLICIES.kind,
        "metadata": metadata,
        "spec": spec,
    }


def _disruption_budget(deployment: Manifest) -> Manifest:
    spec = {
        "selector": deployment["spec"]["selector"],
        "maxUnavailable": 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    }
    metadata = {"name": NAME, "namespace": SYSTEM_NAMESPACE}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec}


def printed(image: str | None = None, *, mynamespaces: bool = False, fill_in: str = "none") -> list[Manifest]:
    """The install for Git and for the chart. A removal there takes only the controller: access stays guarded."""
    shared = installation(extra=addons(), fill_in_version=fill_in)
    extra = addons(image, mynamespaces=mynamespaces, in_git=True)
    kept = set(map(key_of, shared))
    controller = [gitops.marked(obj, kept=False) for obj in installation(extra=extra) if key_of(obj) not in kept]
    return [*for_git(shared), *controller, gitops.marked(first_platform(), kept=True)]


def _api_service(objects: list[Manifest]) -> Manifest:
    """An APIService with no server stops every namespace deletion, so it must go when the controller does.

    So it is in Git too, where the controller adds only its certificate, and may not create it again.
    """
    service = next(obj for obj in objects if key_of(obj) == ("Service", SYSTEM_NAMESPACE, "mynamespaces"))
    address = Address(service["metadata"]["name"], SYSTEM_NAMESPACE, service["spec"]["ports"][0]["port"])
    registered = api_service(address, MyNamespace.resource_kind, b"")
    del registered["spec"]["caBundle"]
    return registered


def _may_create(registered: Manifest) -> Manifest:
    group = registered["apiVersion"].partition("/")[0]
    only = [registered["metadata"]["name"]]
    return {"apiGroups": [group], "resources": ["apiservices"], "resourceNames": only, "verbs": ["create"]}


async def install(
    client: Client, image: str | None = None, *, mynamespaces: bool = False, dry_run: bool = False, force: bool = False
) -> tenancy.Applied:
    """Without an image, a controller that is already installed is left as it is."""
    if not (image or force):
        await _refuse_to_stop_the_controller(client)
    applied = await tenancy.install(client, addons(image, mynamespaces=mynamespaces), dry_run=dry_run, force=force)
    if image and not mynamespaces and not dry_run:
        applied.installed.extend(await MyNamespaces().unregister(client))
    return applied


async def _refuse_to_stop_the_controller(client: Client) -> None:
    """A controller of an earlier release only takes access away, once the install is newer than it."""
    live = await client.find(DEPLOYMENTS, NAME, namespace=SYSTEM_NAMESPACE)
    release = live and not gitops.is_in_git(live) and annotation(live, names.VERSION_ANNOTATION)
    if release and Version(release) < Version(__version__):
        raise Refused(
            f"the controller is of release {release}, and would stop; give it an image of "
            f"{__version__}, or force the upgrade without it",
            flag="--controller --image; or --force",
        )


async def uninstall(client: Client, *, timeout: float) -> ChangeSet:
    try:
        changes = await tenancy.uninstall(client, timeout=timeout)
    finally:
        # Left behind with no server, its APIService would keep every namespace in the cluster from being deleted.
        unregistered = await MyNamespaces().unregister(client)
    changes.extend(unregistered)
    return changes
