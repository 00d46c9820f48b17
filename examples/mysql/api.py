"""The MySQLCluster kind: v1, the older v1alpha1, and the conversion between them."""

from typing import Annotated

from pydantic import Field

from platformkit import Column, CustomResource, Model, Quantity, Status
from platformkit.serving import Conversion, Spoke

GROUP = "mysql.example.com"
Version = Annotated[str, Field(pattern=r"^[0-9]{1,3}\.[0-9]{1,3}$"), Column("Version")]


class Storage(Model):
    size: Quantity = "10Gi"
    class_name: str | None = None
    delete_with_cluster: bool = False
    """Whether deleting the cluster also deletes its volumes and its password."""


class Spec(Model):
    replicas: Annotated[int, Column("Replicas")] = Field(1, ge=1, le=9)
    version: Version | None = None
    """Of MySQL. If unset, it is pinned to the one that is current when the cluster is made."""
    storage: Storage = Field(default_factory=Storage)


class ClusterStatus(Status):
    ready_replicas: Annotated[int, Column("Available")] = 0
    password_secret: str | None = None
    """The Secret whose key `password` is root's."""


class MySQLCluster(CustomResource, group=GROUP, version="v1"):
    spec: Spec = Field(default_factory=Spec)
    status: ClusterStatus = Field(default_factory=ClusterStatus)


class OldSpec(Model):
    size: int = Field(1, ge=1, le=9)
    version: Version | None = None
    disk: Quantity = "10Gi"


class MySQLClusterV1alpha1(CustomResource, group=GROUP, version="v1alpha1", kind="MySQLCluster", deprecated=True):
    spec: OldSpec = Field(default_factory=OldSpec)
    status: ClusterStatus = Field(default_factory=ClusterStatus)


# v1alpha1 has no place for these, and an old client that reads and writes back must not lose them.
CLASS_NAME, DELETE_WITH_CLUSTER = f"{GROUP}/storage-class", f"{GROUP}/delete-with-cluster"


def upgrade(old: MySQLClusterV1alpha1) -> MySQLCluster:
    kept = old.metadata.annotations
    storage = Storage(
        size=old.spec.disk,
        class_name=kept.pop(CLASS_NAME, None),
        delete_with_cluster=kept.pop(DELETE_WITH_CLUSTER, None) == "true",
    )
    return MySQLCluster(spec=Spec(replicas=old.spec.size, version=old.spec.version, storage=storage), status=old.status)


def downgrade(new: MySQLCluster) -> MySQLClusterV1alpha1:
    storage = new.spec.storage
    kept = new.metadata.annotations
    # Only v1's fields decide: an annotation that someone copied onto a v1 object must not.
    for key in (CLASS_NAME, DELETE_WITH_CLUSTER):
        kept.pop(key, None)
    if storage.class_name is not None:
        kept[CLASS_NAME] = storage.class_name
    if storage.delete_with_cluster:
        kept[DELETE_WITH_CLUSTER] = "true"
    spec = OldSpec(size=new.spec.replicas, version=new.spec.version, disk=storage.size)
    return MySQLClusterV1alpha1(spec=spec, status=new.status)


conversion = Conversion(MySQLCluster, Spoke(MySQLClusterV1alpha1, to_hub=upgrade, from_hub=downgrade))
