"""Resources, metadata, quantities, conditions and names: pure data, with no network."""

from platformkit.model.changes import Change, ChangeSet
from platformkit.model.kinds import (
    ConfigMap,
    Deployment,
    HorizontalPodAutoscaler,
    Ingress,
    Job,
    Namespace,
    NetworkPolicy,
    Node,
    PersistentVolumeClaim,
    Pod,
    Secret,
    Service,
    ServiceAccount,
    StatefulSet,
)
from platformkit.model.quantity import Quantity, format_quantity, parse_quantity
from platformkit.model.resource import Kind, Manifest, Model, ObjectMeta, OpenEnum, OwnerReference, Resource
from platformkit.model.status import Condition, Status

__all__ = [
    "Change",
    "ChangeSet",
    "Condition",
    "ConfigMap",
    "Deployment",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Job",
    "Kind",
    "Manifest",
    "Model",
    "Namespace",
    "NetworkPolicy",
    "Node",
    "ObjectMeta",
    "OpenEnum",
    "OwnerReference",
    "PersistentVolumeClaim",
    "Pod",
    "Quantity",
    "Resource",
    "Secret",
    "Service",
    "ServiceAccount",
    "StatefulSet",
    "Status",
    "format_quantity",
    "parse_quantity",
]
