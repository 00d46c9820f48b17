"""The classes of `platformkit.kinds` that `platformkit.model` offers too."""

from platformkit.kinds.apps_v1 import Deployment, StatefulSet
from platformkit.kinds.autoscaling_v2 import HorizontalPodAutoscaler
from platformkit.kinds.batch_v1 import Job
from platformkit.kinds.core_v1 import (
    ConfigMap,
    Namespace,
    Node,
    PersistentVolumeClaim,
    Pod,
    Secret,
    Service,
    ServiceAccount,
)
from platformkit.kinds.networking_v1 import Ingress, NetworkPolicy

__all__ = [
    "ConfigMap",
    "Deployment",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Job",
    "Namespace",
    "NetworkPolicy",
    "Node",
    "PersistentVolumeClaim",
    "Pod",
    "Secret",
    "Service",
    "ServiceAccount",
    "StatefulSet",
]
