"""What each of a tenant's namespaces is fenced with, as pure functions of the Tenant and the Platform."""

from platformkit.model import Manifest
from tenancy.api.allow import Allow
from tenancy.api.names import TENANT_LABEL
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant

METADATA_V4 = ("169.254.0.0/16", "100.100.100.200/32")
METADATA_V6 = ("fe80::/10", "fd00:ec2::254/128", "fd20:ce::254/128")
"""Where clouds serve the node's own credentials: link-local, and the addresses of Alibaba, AWS and Google."""

TOKEN_HOURS = 24
_COUNTS = {
    "pods": 100,
    "count/pods": 500,  # `pods` leaves out those that have finished
    "services": 50,
    "secrets": 250,
    "configmaps": 250,
    "persistentvolumeclaims": 50,
    "replicationcontrollers": 20,
    "resourcequotas": 50,
    "count/serviceaccounts": 100,
    "count/deployments.apps": 50,
    "count/replicasets.apps": 600,  # a Deployment keeps ten old ones
    "count/statefulsets.apps": 25,
    "count/controllerrevisions.apps": 300,
    "count/jobs.batch": 250,
    "count/cronjobs.batch": 50,
    "count/horizontalpodautoscalers.autoscaling": 50,
    "count/ingresses.networking.k8s.io": 50,
    "count/networkpolicies.networking.k8s.io": 100,
    "count/poddisruptionbudgets.policy": 50,
    "count/leases.coordination.k8s.io": 100,
    "count/roles.rbac.authorization.k8s.io": 100,
    "count/rolebindings.rbac.authorization.k8s.io": 100,
}


def allowances(tenant: Tenant, platform: Platform) -> Allow:
    """The tenant's allowances on top of the platform's."""
    return tenant.spec.allow.over(platform.spec.allow)


def lifted(tenant: Tenant, platform: Platform) -> set[str]:
    return set(allowances(tenant, platform).lift)


def domains(tenant: Tenant, platform: Platform) -> list[str]:
    """Where the tenant may serve: its name under the base domain, if there is one, comes first."""
    own = [f"{tenant.name}.{platform.spec.base_domain}"] if platform.spec.base_domain else []
    return list(dict.fromkeys([*own, *allowances(tenant, platform).domains]))


def gpu_tiers(tenant: Tenant, platform: Platform) -> dict[str, str]:
    """The tiers that the tenant has a budget in, each with its resource name."""
    budget = platform.budget_of(tenant)
    return {tier.name: tier.resource for tier in platform.spec.gpu.tiers if budget.get(f"gpus.{tier.name}")}


def token_seconds(tenant: Tenant, platform: Platform) -> int:
    return (allowances(tenant, platform).token_hours or TOKEN_HOURS) * 3600


def labels(tenant: Tenant, platform: Platform) -> dict[str, str]:
    """Pod Security. `warn` makes a Deployment say at once what its pods would be refused for."""
    allow = allowances(tenant, platform)
    level = "privileged" if "host" in allow.lift else allow.pod_security or "restricted"
    return {
        f"pod-security.kubernetes.io/{mode}{suffix}": value
        for mode in ("enforce", "warn")
        for suffix, value in (("", level), ("-version", "latest"))
    }


def annotations(tenant: Tenant, platform: Platform) -> dict[str, str]:
    """The settings that the guards read. Empty ones are written too, to replace what an adopted namespace had."""
    allow, gpu, budget = allowances(tenant, platform), platform.spec.gpu, platform.budget_of(tenant)
    settings = {
        "lifted": ",".join(allow.lift),
        "domains": ",".join(domains(tenant, platform)),
        "node-ports": "true" if budget.get("nodePorts") else "false",
        "load-balancers": "true" if budget.get("loadBalancers") else "false",
        "storage-classes": ",".join(allow.storage_classes),
        "priority-classes": ",".join(allow.priority_classes),
        "resources": ",".join(allow.resources),
        "registries": "" if "*" in allow.registries else ",".join(allow.registries),
        "always-pull": "true" if allow.always_pull else "false",
        "token-seconds": str(token_seconds(tenant, platform)),
        "trusted-namespaces": ",".join(sorted(platform.spec.trusted_namespaces)),
        "gpu-tiers": ",".join(f"{tier}={resource}" for tier, resource in gpu_tiers(tenant, platform).items()),
        "gpu-tier-label": gpu.tier_label,
        "gpu-taint-key": gpu.taint_key,
        "gpu-tainted": "true" if gpu.taint else "false",
    }
    return {f"platformkit.io/{key}": value for key, value in settings.items()}


def limit_range(tenant: Tenant, platform: Platform) -> Manifest:
    """Default requests only: any default limit would make a pod that requests more than it invalid."""
    requests = {"cpu": "50m", "memory": "64Mi", "ephemeral-storage": "64Mi"}
    return {"limits": [{"type": "Container", "defaultRequest": requests}]}


def network_policy(tenant: Tenant, platform: Platform) -> Manifest:
    """In: the tenant's own pods and trusted namespaces. Out: anything but the cloud's metadata service."""
    sources: list[Manifest] = [{"namespaceSelector": {"matchLabels": {TENANT_LABEL: tenant.name}}}]
    if trusted := sorted(platform.spec.trusted_namespaces):
        named = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": trusted}
        sources.append({"namespaceSelector": {"matchExpressions": [named]}})
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": sources}]}
    if "traffic" in lifted(tenant, platform):
        return spec
    anywhere = [
        {"namespaceSelector": {}},  # some network plugins never match a pod by its address
        {"ipBlock": {"cidr": "0.0.0.0/0", "except": list(METADATA_V4)}},
        {"ipBlock": {"cidr": "::/0", "except": list(METADATA_V6)}},
    ]
    # Node-local and cloud DNS servers listen on link-local addresses.
    dns = [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]
    return spec | {"policyTypes": ["Ingress", "Egress"], "egress": [{"to": anywhere}, {"ports": dns}]}


def counts(tenant: Tenant, platform: Platform) -> dict[str, int]:
    """How many objects of each kind one namespace may hold."""
    allow = allowances(tenant, platform)
    return {} if "fairness" in allow.lift else _COUNTS | allow.counts
