"""From a MySQLCluster to the objects that run it. No network."""

from platformkit.model import Service, StatefulSet

from .api import GROUP, MySQLCluster

LABEL = f"{GROUP}/cluster"
_PORTS = [{"name": "mysql", "port": 3306}]
_MYSQL_USER = 999  # in the official image


def secret_name(cluster: MySQLCluster) -> str:
    return f"{cluster.name}-root"


def services(cluster: MySQLCluster) -> list[Service]:
    """One for clients, which leads to the first pod, and one that gives each pod a name."""
    first = {"statefulset.kubernetes.io/pod-name": f"{cluster.name}-0"}
    return [
        Service.new(cluster.name, selector=first, ports=_PORTS),
        Service.new(f"{cluster.name}--pods", selector={LABEL: cluster.name}, ports=_PORTS, clusterIP="None"),
    ]


def stateful_set(cluster: MySQLCluster, version: str) -> StatefulSet:
    labels = {LABEL: cluster.name}
    storage = cluster.spec.storage
    password = {"secretKeyRef": {"name": secret_name(cluster), "key": "password"}}
    container = {
        "name": "mysql",
        "image": f"mysql:{version}",
        "args": ["--datadir=/var/lib/mysql/data"],  # a new volume may hold lost+found, and mysqld wants none
        "env": [{"name": "MYSQL_ROOT_PASSWORD", "valueFrom": password}],
        "ports": [{"name": "mysql", "containerPort": 3306}],
        "readinessProbe": {"exec": {"command": ["mysqladmin", "ping", "--host=127.0.0.1"]}, "timeoutSeconds": 5},
        "resources": {"requests": {"cpu": "250m", "memory": "1Gi"}, "limits": {"memory": "1Gi"}},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": "data", "mountPath": "/var/lib/mysql"}],
    }
    security = {"runAsNonRoot": True, "runAsUser": _MYSQL_USER, "fsGroup": _MYSQL_USER}
    pod = {"containers": [container], "securityContext": security | {"seccompProfile": {"type": "RuntimeDefault"}}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": storage.size}}}
    if storage.class_name is not None:
        claim |= {"storageClassName": storage.class_name}
    return StatefulSet.new(
        cluster.name,
        replicas=cluster.spec.replicas,
        serviceName=f"{cluster.name}--pods",
        selector={"matchLabels": labels},
        template={"metadata": {"labels": labels}, "spec": pod},
        volumeClaimTemplates=[{"metadata": {"name": "data", "labels": labels}, "spec": claim}],
    )
