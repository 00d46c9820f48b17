"""platformkit's own install: its version, its guards and its controller."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.errors import Refused, some
from platformkit.model.kinds import CRDS, DEPLOYMENTS, LEASES, NAMESPACES
from platformkit.version import __version__
from tenancy import Tenant
from tenancy.api import names
from tenancy.guards import table
from tenancy.installation.install import ensure_installed, installed
from tenancy.reconcile import guard_readiness

CONTROLLER = "platformkit"
"""The name of its Lease and of its Deployment."""
_STATES = {"created": "is missing", "configured": "was changed", "deleted": "is left over"}
_INSTALL = "run `platformkit install`"


async def check(cluster: Cluster) -> AsyncIterator[Finding]:
    if note := guard_readiness.untested_note(str(cluster.measurements["kubernetesVersion"])):
        step = "run `platformkit verify` to see that isolation holds"
        yield Finding("warning", "install-untested", "Kubernetes", note, step)
    crd = await cluster.client.find(CRDS, str(Tenant.resource_kind))
    # Tenants' namespaces outlive the CRD, and need the guards all the same.
    if not crd and not any(
        names.TENANT_LABEL in ns["metadata"].get("labels", {}) for ns in await cluster.all(NAMESPACES)
    ):
        cluster.measurements["installedVersion"] = "none"
        return
    version = crd["metadata"].get("annotations", {}).get(names.VERSION_ANNOTATION, "unknown") if crd else "unknown"
    cluster.measurements["installedVersion"] = version
    for finding in await _controller(cluster):
        yield finding
    try:
        # A dry run would wait for what is being deleted to go.
        terminating = [obj for obj in await installed(cluster.client) if obj["metadata"].get("deletionTimestamp")]
        drift = [f"{obj['kind']} {obj['metadata']['name']} is being deleted" for obj in terminating] or [
            f"{change.kind} {change.name} {_STATES[change.action]}"
            for change in (await ensure_installed(cluster.client, dry_run=True, force=True)).changed
        ]
    except Refused as error:
        # This release's guards are not the ones to look for.
        yield Finding("warning", "install-version", "install", str(error), "run doctor from the matching release")
        return
    if crd and version != __version__:
        cause = f"the cluster has {version}, and this is {__version__}"
        yield Finding("warning", "install-version", "install", cause, f"{_INSTALL} to upgrade it")
    elif drift:
        yield Finding("fault", "install-changed", "install", some(drift), f"{_INSTALL}, and find out what changed it")
    silent = await guard_readiness.silent_guards(cluster.without_retries)
    cluster.measurements["guardsInForce"] = f"{len(table.GUARDS) - len(silent)} of {len(table.GUARDS)}"
    if silent:
        cause = f"a request that must be refused got past {some(sorted({guard.policy_name for guard in silent}))}"
        yield Finding("fault", "guard-silent", "guards", cause, f"{_INSTALL}, then `platformkit verify`")


async def _controller(cluster: Cluster) -> list[Finding]:
    client = cluster.client
    home = names.SYSTEM_NAMESPACE
    lease = (await client.find(LEASES, CONTROLLER, namespace=home) or {}).get("spec", {})
    held = lease.get("holderIdentity") and lease.get("renewTime")
    # Twice the lease's term, since our clock is not the controller's.
    term = timedelta(seconds=2 * lease.get("leaseDurationSeconds", 15))
    if held and datetime.now(UTC) - datetime.fromisoformat(lease["renewTime"]) < term:
        cluster.measurements["controller"] = "running"
        return []
    cluster.measurements["controller"] = "not seen"
    effect = "isolation holds, but Subnamespaces wait and nothing is repaired"
    deployment = await client.find(DEPLOYMENTS, CONTROLLER, namespace=home)
    if held or deployment:
        cause = f"its lease was last renewed at {lease['renewTime']}" if held else "it is deployed, but holds no lease"
        step = (
            f"see `kubectl get pods -n {home}` and their logs" if deployment else "start `platformkit controller` again"
        )
        return [Finding("fault", "controller-down", "controller", f"{cause}; {effect}", step)]
    step = "run `platformkit controller --leader-elect`, unless you use the CLI alone"
    return [Finding("warning", "controller-down", "controller", f"none holds the lease; without one, {effect}", step)]
