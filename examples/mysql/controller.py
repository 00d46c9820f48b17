"""Keeping a MySQLCluster's objects in place, and saying how it is."""

import secrets

from platformkit import Context, Controller, ObjectMeta, RetryError, Watch
from platformkit.kinds.apps_v1 import StatefulSetStatus
from platformkit.model import PersistentVolumeClaim, Secret, Service, StatefulSet

from .api import MySQLCluster
from .children import LABEL, secret_name, services, stateful_set
from .webhooks import CURRENT_VERSION

RULES = [
    {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get", "create", "delete"]},
    {"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["list", "delete"]},
]
"""For what is done through `ctx.client`; the manager works out the rest."""


async def reconcile(cluster: MySQLCluster, ctx: Context) -> None:
    await ensure_password(cluster, ctx)
    for service in services(cluster):
        await ctx.apply(service)
    live = await ctx.apply(stateful_set(cluster, cluster.spec.version or CURRENT_VERSION))

    wanted = cluster.spec.replicas
    seen = live.status or StatefulSetStatus(replicas=0)
    ready = seen.ready_replicas or 0
    cluster.status.ready_replicas = ready
    # Counts that describe an earlier spec, or pods of the earlier version, do not make this one ready.
    current = seen.observed_generation == live.metadata.generation
    updated = (seen.updated_replicas or 0) if current else 0
    if not ready == updated == wanted:
        message = f"{ready} of {wanted} replicas are ready, and {updated} are up to date"
        cluster.status.set_condition("Reconciling", True, "WaitingForPods", message)


async def ensure_password(cluster: MySQLCluster, ctx: Context) -> None:
    """Not a child: the password belongs with the volumes, which may outlive the cluster."""
    name = secret_name(cluster)
    if not await ctx.client.find(Secret, name, namespace=cluster.namespace):
        if cluster.status.password_secret:  # the database still has the old one, so a new one would be a lie
            raise RetryError(f'the Secret "{name}" is gone; restore it from a backup', reason="PasswordLost")
        metadata = ObjectMeta(name=name, namespace=cluster.namespace, labels={LABEL: cluster.name})
        await ctx.client.create(Secret(metadata=metadata, string_data={"password": secrets.token_urlsafe(24)}))
    cluster.status.password_secret = name


async def finalize(cluster: MySQLCluster, ctx: Context) -> None:
    """The garbage collector takes the children. Data goes only if the spec says so."""
    if not cluster.spec.storage.delete_with_cluster:
        return
    if ctx.get(StatefulSet, cluster.name):  # first, or it might make a claim again
        await ctx.client.delete(StatefulSet, cluster.name, namespace=cluster.namespace)
    for kind in (PersistentVolumeClaim, Secret):
        for found in await ctx.client.list(kind, namespace=cluster.namespace, labels={LABEL: cluster.name}):
            await ctx.client.delete(kind, found.name, namespace=cluster.namespace, uid=found.metadata.uid)


controller = Controller(
    MySQLCluster,
    reconcile,
    owns=[StatefulSet, Service],
    watches=[Watch(Secret, lambda secret, _: [secret["metadata"]["labels"][LABEL]], labels=LABEL)],
    finalize=finalize,
)
