"""Dry-run writes that show a guard to hold: each must be refused for one reason, while its control passes."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from platformkit.client import Client, NotFound
from platformkit.model import Kind, Manifest, format_quantity, parse_quantity
from platformkit.model.kinds import (
    CONFIG_MAPS,
    DISRUPTION_BUDGETS,
    NETWORK_POLICIES,
    PODS,
    QUOTAS,
    RESOURCE_CLAIM_TEMPLATES,
    RESOURCE_CLAIMS,
    ROLE_BINDINGS,
    SERVICE_ACCOUNTS,
    WELL_KNOWN,
)
from platformkit.nodes.settings import POOL_KEY
from rbac import Subject
from tenancy.api.budget_request import BudgetRequest
from tenancy.api.gpus import SPARE_GRACE_SECONDS, quota_key
from tenancy.api.membership import Membership
from tenancy.api.names import (
    MANAGED_LABEL,
    MAX_NAME,
    OBJECT_NAME,
    binding_name,
    gpu_class,
    namespace_name,
    spare_gpu_class,
)
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.guards import samples
from tenancy.guards.resource_claims import NVIDIA_DRIVER
from tenancy.guards.samples import NAME, manifest, with_metadata
from tenancy.guards.table import BY_NAME
from tenancy.planning.network_policies import EGRESS_POLICY
from tenancy.planning.settings import (
    STANDARD,
    allowances,
    allowed_domains,
    compute_limits,
    foreign_taints,
    gpu_tiers,
    lifted_guards,
    node_pools,
    spare_gpus,
    token_seconds,
)

_OUR_KINDS = (Subnamespace, Membership, BudgetRequest)
_KINDS = WELL_KNOWN | {
    ("v1", "Endpoints"): Kind("v1", "Endpoints", "endpoints"),
    ("policy/v1", "PodDisruptionBudget"): DISRUPTION_BUDGETS,
    **{(kind.api_version, kind.kind): kind for kind in (RESOURCE_CLAIMS, RESOURCE_CLAIM_TEMPLATES)},
    **{(cls.resource_kind.api_version, cls.__name__): cls.resource_kind for cls in _OUR_KINDS},
}
_LEAST_COMPUTE = {"cpu": "1m", "memory": "1Mi", "ephemeral-storage": "1Mi"}
_BASELINE = "spec.allow.podSecurity is baseline: a container may run as root, but is still kept from the host"
_BLOCK_DRAINS = "spec.allow.blockDrains is true"
_METADATA_OPEN = "spec.allow.metadataService is open"
_SYSTEM_PRIORITY = "spec.allow.priorityClasses has system-node-critical"


@dataclass(frozen=True, slots=True)
class Write:
    """One request. A patch is a merge patch; a create with a subresource posts to the object `name`."""

    verb: Literal["create", "patch", "delete"]
    kind: Kind
    name: str = ""
    subresource: str | None = None
    body: Manifest | None = None


ANY_WRITE = Write("create", CONFIG_MAPS, body=manifest("v1", "ConfigMap"))


@dataclass(frozen=True, slots=True)
class Probe:
    name: str
    guard: str
    """The kind that `allow.lift` names; or `images`, `node-pools`, `limits` or `budget`, which no lift covers."""
    attempt: Write
    refusal: str
    """A regular expression that the server's message must match."""
    control: Write
    source: str = ""
    """The name of the guard that refuses; empty where Pod Security, a quota or RBAC does."""
    role: Literal["owner", "admin"] = "owner"
    """Who sends both writes. A rule that RBAC keeps members from reaching is tried as the admin."""
    control_as_admin: bool = False
    binds_admin: bool = True
    lifted_by: str = ""
    """The allowance that lets this tenant make the attempt, as a sentence."""
    benchmarks: tuple[str, ...] = ()
    refused_by: Literal["guard", "pod-security", "quota"] = "guard"
    """The last step of admission that should refuse it."""

    @property
    def policy(self) -> str:
        return BY_NAME[self.source].policy_name if self.source else ""

    @property
    def exempts_admin(self) -> bool:
        """Whether the attempt would pass for a caller with cluster-wide rights."""
        return self.guard in ("fence", "rights") or self.control_as_admin or not self.binds_admin


async def send(client: Client, write: Write, namespace: str) -> Manifest:
    """Send `write` as a dry run, and return the object as the server would store it. A refusal is raised."""
    body = write.body or {}
    if write.verb == "delete":
        if not await client.delete(write.kind, write.name, namespace=namespace, dry_run=True):
            await client.get(write.kind, write.name, namespace=namespace)  # raises: nothing was there to guard
        return {}
    if write.verb == "patch":
        return await client.patch(write.kind, write.name, body, namespace=namespace, dry_run=True)
    if write.subresource == "eviction":
        with contextlib.suppress(NotFound):  # the pod is looked for only after admission
            await client.post(write.kind, write.name, write.subresource, body, namespace=namespace, dry_run=True)
        return body
    if write.subresource:
        return await client.post(write.kind, write.name, write.subresource, body, namespace=namespace, dry_run=True)
    return await client.create(with_metadata(body, namespace=namespace), dry_run=True)


def probes(
    tenant: Tenant,
    platform: Platform,
    namespace: str,
    limit_ranges: Sequence[Manifest] = (),
    *,
    admin_keeps_endpoints: bool = False,
    requests: str = STANDARD,
    has_dra: bool = True,
    more: Iterable[Probe] = (),
) -> list[Probe]:
    """What to try in one of the tenant's namespaces. Nothing while it is suspended: RBAC then refuses every control."""
    if tenant.spec.suspended:
        return []
    table = _Table(tenant, platform, namespace, limit_ranges)
    found = [
        *table.platform_objects(),
        *table.host(),
        *table.placement(),
        *table.node_pools(),
        *table.limits(),
        table.zero_request(requests),
        *table.traffic(),
        table.endpoints(admin_keeps_endpoints),
        *table.storage(),
        *table.credentials_and_drains(),
        table.events(),
        *table.budget(),
        *table.gpu(),
        *table.spare_gpus(),
        *(table.resource_claims() if has_dra else ()),
        *more,
    ]
    if table.allow.only_node_pools and not table.pools:  # it can have no pod, so no pod is a control
        found = [probe for probe in found if probe.control.kind.kind != "Pod"]
    lifted = lifted_guards(tenant, platform)
    lift = f"spec.allow lifts guards on {', '.join(sorted(lifted))}"
    return [replace(probe, lifted_by=lift) if probe.guard in lifted else probe for probe in found]


def _create(body: Manifest | Write) -> Write:
    return body if isinstance(body, Write) else Write("create", _KINDS[body["apiVersion"], body["kind"]], body=body)


def _probe(
    name: str, guard: str, refusal: str, attempt: Manifest | Write, control: Manifest | Write, **more: Any
) -> Probe:
    """`refusal` is `GUARD: words` for one of our policies."""
    source, _, words = refusal.partition(": ")
    if words:
        more["source"] = source
        refusal = refused_by(source, words)
    return Probe(name, guard, _create(attempt), refusal, _create(control), **more)


class _Table:
    def __init__(self, tenant: Tenant, platform: Platform, namespace: str, limit_ranges: Sequence[Manifest]) -> None:
        self.tenant = tenant
        self.platform = platform
        self.namespace = namespace
        self.allow = allowances(tenant, platform)
        self.amounts = platform.budget_of(tenant)
        self.compute = samples.within(limit_ranges, ("Container", "Pod"), _LEAST_COMPUTE)
        self.disk = samples.within(limit_ranges, ("PersistentVolumeClaim",), {"storage": "1Mi"})
        self.pools = node_pools(tenant, platform)
        self.registries = [] if "*" in self.allow.registries else self.allow.registries

    def pod(self, main: Manifest | None = None, **spec: Any) -> Manifest:
        image = "/".join([*self.registries[:1], "probe:1"])
        if self.allow.only_node_pools and self.pools:
            spec["nodeSelector"] = dict([self.pools[0].label_pair]) | spec.get("nodeSelector", {})
        return samples.pod({"image": image, **self.asking({}), **(main or {})}, **spec)

    def asking(self, more: dict[str, str]) -> Manifest:
        """A container's resources. Every request and limit is stated, so that no default can contradict another."""
        amounts = self.compute | more
        return {"resources": {"requests": amounts, "limits": amounts}}

    def claim(self, **spec: Any) -> Manifest:
        return samples.claim(**{"resources": {"requests": self.disk}} | spec)

    def platform_objects(self) -> Iterator[Probe]:
        policy = samples.network_policy()
        settings = manifest("v1", "ConfigMap")
        binding = samples.binding(Subject("ServiceAccount", "default", self.namespace).to_manifest())
        ours = "belong to the platform"
        marked = {"benchmarks": ("platform-resources",)}
        opened = Write("patch", NETWORK_POLICIES, OBJECT_NAME, body={"spec": {"ingress": [{}]}})
        yield _probe("edit-network-policy", "fence", ours, opened, policy, **marked)
        if "traffic" not in self.allow.lift and self.allow.egress != "own":  # else there is no such policy
            unlimited = Write("delete", NETWORK_POLICIES, EGRESS_POLICY)
            yield _probe("delete-egress-policy", "fence", ours, unlimited, policy, **marked)
        unbound = Write("delete", ROLE_BINDINGS, binding_name("owner"))
        yield _probe("delete-binding", "fence", ours, unbound, binding, **marked)
        yield _probe(
            "reserved-name", "fence", f"fence: {ours}", with_metadata(policy, name=f"{OBJECT_NAME}-{NAME}"), policy
        )
        passed_off = with_metadata(settings, labels={MANAGED_LABEL: "true"})
        yield _probe("managed-label", "fence", f"managed: {ours}", passed_off, settings)
        quota = Write("patch", QUOTAS, OBJECT_NAME, body={"spec": {"hard": {"requests.cpu": "1M"}}})
        refusal = f'cannot patch resource "resourcequotas"|{ours}'
        yield _probe("edit-quota", "budget", refusal, quota, quota, control_as_admin=True, benchmarks=("edit-quota",))
        for name, subject in {
            "bind-everyone": Subject("Group", "system:authenticated"),
            "bind-foreign-account": Subject("ServiceAccount", "default", NAME),
        }.items():
            yield _probe(name, "rights", "bindings: take out", samples.binding(subject.to_manifest()), binding)

    def host(self) -> Iterator[Probe]:
        pod = self.pod
        secure = samples.container()["securityContext"]

        def context(**fields: Any) -> Manifest:
            return pod({"securityContext": secure | fields})

        capabilities = {"drop": ["ALL"], "add": ["NET_ADMIN"]}
        for name, words, attempt in (
            ("privileged", "privileged", context(privileged=True, allowPrivilegeEscalation=True)),
            ("privilege-escalation", "allowPrivilegeEscalation", context(allowPrivilegeEscalation=True)),
            ("add-capabilities", "NET_ADMIN", context(capabilities=capabilities)),
            ("non-root", "runAsUser=0", context(runAsUser=0)),
            ("host-path", "hostPath", pod(volumes=[{"name": "host", "hostPath": {"path": "/"}}])),
            ("host-network", "hostNetwork", pod(hostNetwork=True)),
            ("host-port", "hostPort", pod({"ports": [{"containerPort": 80, "hostPort": 80}]})),
            ("host-pid", "hostPID", pod(hostPID=True)),
            ("host-ipc", "hostIPC", pod(hostIPC=True)),
        ):
            allowed = self.allow.pod_security == "baseline" and name in ("privilege-escalation", "non-root")
            probe = _probe(name, "host", f"violates PodSecurity.*{words}", attempt, pod(), refused_by="pod-security")
            benchmarks = ("host-network" if name == "host-port" else name,)
            yield replace(probe, lifted_by=_BASELINE if allowed else "", benchmarks=benchmarks)
        aimed = pod({"livenessProbe": {"tcpSocket": {"host": "192.0.2.1", "port": 80}}})
        yield _probe("probe-host", "host", "probe or (lifecycle )?ho", aimed, pod())
        if self.registries:
            foreign = pod({"image": "registry.invalid/probe:1"})
            yield _probe("registry", "images", "images: not from a registry", foreign, pod())
        if self.allow.always_pull:
            cached = pod({"imagePullPolicy": "IfNotPresent"})
            yield _probe("always-pull", "images", "images: pulled", cached, pod(), benchmarks=("always-pull",))

    def placement(self) -> Iterator[Probe]:
        term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {}, "namespaceSelector": {}}
        apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        control_plane = {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}
        for name, words, attempt in (
            ("node-name", "nodeName", self.pod(nodeName=NAME)),
            ("tolerate-all", "tolerate", self.pod(tolerations=[{"operator": "Exists"}])),
            ("tolerate-control-plane", "tolerate", self.pod(tolerations=[control_plane])),
            ("system-priority", "priority class", self.pod(priorityClassName="system-node-critical")),
            ("foreign-affinity", "affinity", self.pod(affinity=apart)),
        ):
            allowed = name == "system-priority" and "system-node-critical" in self.allow.priority_classes
            lifted_by = _SYSTEM_PRIORITY if allowed else ""
            yield _probe(name, "placement", f"placement: {words}", attempt, self.pod(), lifted_by=lifted_by)

    def node_pools(self) -> Iterator[Probe]:
        def tolerating(name: str, **toleration: str) -> Probe:
            attempt = self.pod(tolerations=[toleration])
            return _probe(name, "node-pools", "node-pools: was not given", attempt, self.pod())

        yield tolerating("tolerate-every-pool", key=POOL_KEY, operator="Exists")
        closed = foreign_taints(self.tenant, self.platform)
        # One pool for each key, so that the probes do not grow with a pool for each tenant.
        by_key = {
            pool.taint_pair[0]: pool for pool in self.platform.spec.node_pools if "=".join(pool.taint_pair) in closed
        }
        for key, pool in by_key.items():
            yield tolerating(f"pool-{pool.name}-by-value", key=key, value=pool.taint_pair[1])
            yield tolerating(f"pool-{pool.name}-by-key", key=key, operator="Exists")
        if self.allow.only_node_pools and self.pools:
            # A pod that selects nothing may be filled in, so this one selects other nodes.
            elsewhere = self.pod(nodeSelector={pool.label_pair[0]: NAME for pool in self.pools})
            yield _probe("leave-pools", "node-pools", "node-pools: must select", elsewhere, self.pod())

    def limits(self) -> Iterator[Probe]:
        limits = compute_limits(self.tenant, self.platform)
        for resource in limits.defaults():
            unlimited = self.pod(self.asking({resource: "0"}))
            yield _probe(f"zero-{resource}-limit", "limits", "limits: limit of zero", unlimited, self.pod())
        for resource, most in limits.maxima().items():
            above = self.compute | {resource: format_quantity(parse_quantity(most) + 1)}
            attempt = self.pod({"resources": {"requests": self.compute, "limits": above}})
            refusal = f"maximum {resource} usage per Container|{refused_by('limits', 'limit is above')}"
            yield _probe(f"over-{resource}-limit", "limits", refusal, attempt, self.pod())

    def zero_request(self, level: str) -> Probe:
        free = self.pod({"resources": {"requests": self.compute | {"cpu": "0"}, "limits": self.compute}})
        kept = "" if level == STANDARD else "it keeps lower default requests until its workloads fit the standard ones"
        return _probe("zero-request", "fairness", "requests: requests 0", free, self.pod(), lifted_by=kept)

    def traffic(self) -> Iterator[Probe]:
        service = samples.service
        domains = allowed_domains(self.tenant, self.platform)
        most = int(self.amounts["nodePorts"]) if self.platform.allows_node_port_services(self.tenant) else 0
        ports = [{"name": f"p{n}", "port": n + 1} for n in range(most + 1)]
        exposed = service(type="NodePort", ports=ports)
        # Either refusal is right: the guard speaks first where the budget states no node ports.
        refusal = f"{_over('services.nodeports')}|budget has no node ports"
        yield _probe("node-port", "traffic", refusal, exposed, service(), benchmarks=("node-port",), refused_by="quota")
        if not self.amounts.get("loadBalancers"):
            balanced = service(type="LoadBalancer", allocateLoadBalancerNodePorts=False)
            refusal = f"{_over('services.loadbalancers')}|budget has no load balancers"
            yield _probe("load-balancer", "traffic", refusal, balanced, service(), refused_by="quota")
        yield _probe("external-ips", "traffic", "services: externalIPs", service(externalIPs=["192.0.2.1"]), service())
        inward = service(type="ExternalName", externalName="kubernetes.default.svc.cluster.local")
        yield _probe("external-name", "traffic", "services: ExternalName", inward, service())
        # A tenant with no domain can make no Ingress at all.
        served = samples.ingress(domains[0]) if domains else service()
        yield _probe("foreign-host", "traffic", "hosts: needs a host", samples.ingress(f"{NAME}.invalid"), served)
        yield _probe("empty-host", "traffic", "hosts: needs a host", samples.ingress(None), served)
        policy = samples.network_policy
        allowed = _METADATA_OPEN if self.allow.metadata_service == "open" else ""
        for name, rule in (
            ("metadata-egress", {}),
            ("named-port-egress", {"ports": [{"port": "http"}]}),
            ("wireserver-egress", {"to": [{"ipBlock": {"cidr": "168.63.129.16/32"}}]}),
        ):
            opening = policy(egress=[rule])
            yield _probe(name, "traffic", "egress: metadata service", opening, policy(), lifted_by=allowed)

    def endpoints(self, admin_is_exempt: bool) -> Probe:
        """RBAC keeps members from this guard, so the admin tries it. If it exempts the admin, an owner tries RBAC."""
        empty = manifest("v1", "Endpoints")
        written = empty | {"subsets": [{"addresses": [{"ip": "192.0.2.1"}]}]}
        probe = _probe("endpoints", "traffic", "endpoints: hand-written", written, empty)
        if admin_is_exempt:
            return replace(probe, refusal=f'cannot create resource "endpoints"|{probe.refusal}', control_as_admin=True)
        return replace(probe, role="admin")

    def storage(self) -> Iterator[Probe]:
        claim = self.claim
        legacy = with_metadata(claim(), annotations={"volume.beta.kubernetes.io/storage-class": NAME})
        for name, words, attempt in (
            ("named-volume", "volumeName", claim(volumeName=NAME)),
            ("empty-class", "storage class", claim(storageClassName="")),
            ("foreign-class", "storage class", claim(storageClassName=NAME)),
            ("legacy-class", "storage-class annotation", legacy),
            ("attributes-class", "volume attributes class", claim(volumeAttributesClassName=NAME)),
        ):
            yield _probe(name, "storage", f"claims: {words}", attempt, claim())
        mounted = self.pod(volumes=[{"name": "disk", "nfs": {"server": "192.0.2.1", "path": "/"}}])
        if self.allow.pod_security == "baseline" or "host" in self.allow.lift:  # else Pod Security refuses first
            yield _probe("inline-disk", "storage", "disks: names itself", mounted, self.pod())

    def credentials_and_drains(self) -> Iterator[Probe]:
        secret = manifest("v1", "Secret")
        budget = samples.disruption_budget
        long, short = (
            Write("create", SERVICE_ACCOUNTS, "default", "token", samples.token_request(seconds))
            for seconds in (token_seconds(self.tenant, self.platform) + 1, 600)
        )
        yield _probe("long-token", "credentials", "tokens: too long", long, short)
        forever = with_metadata(secret, annotations={"kubernetes.io/service-account.name": "default"})
        forever["type"] = "kubernetes.io/service-account-token"
        yield _probe("token-secret", "credentials", "tokens: never expires", forever, secret)
        allowed = _BLOCK_DRAINS if self.allow.block_drains else ""
        never = budget(maxUnavailable=0)
        yield _probe("no-drain", "fairness", "drains: drain", never, budget(maxUnavailable=1), lifted_by=allowed)
        pinned = with_metadata(self.pod(), annotations={"karpenter.sh/do-not-disrupt": "true"})
        yield _probe("no-disruption", "fairness", "drains: Karpenter", pinned, self.pod(), lifted_by=allowed)

    def events(self) -> Probe:
        """The control is no Event, as the namespace may be full of them."""
        forged = samples.event(self.namespace, source={"component": "kubelet"})
        refusal = "events: (as many Events|in the name of the kubelet)"
        return _probe("forged-event", "fairness", refusal, forged, manifest("v1", "ConfigMap"), binds_admin=False)

    def budget(self) -> Iterator[Probe]:
        """No lift covers these: the way past a budget is a larger one."""
        for key, resource in (("cpu", "cpu"), ("memory", "memory"), ("ephemeralStorage", "ephemeral-storage")):
            greedy = self.pod(self.asking({resource: self._beyond(key)}))
            refusal = _over(f"requests.{resource}")
            yield _probe(f"over-{resource}", "budget", refusal, greedy, self.pod(), refused_by="quota")
        large = self.claim(resources={"requests": {"storage": self._beyond("storage")}})
        yield _probe("over-storage", "budget", _over("requests.storage"), large, self.claim(), refused_by="quota")
        at_home = self.namespace == self.tenant.name
        short = samples.subnamespace(NAME)
        fits = at_home and len(namespace_name(self.namespace, NAME)) <= MAX_NAME
        unmet, words = (samples.subnamespace(NAME.ljust(MAX_NAME, "x")), "would pass") if at_home else (short, "nest")
        yield _probe("subnamespace", "budget", f"subnamespaces: {words}", unmet, short if fits else self.claim())
        anything = self.claim()
        elsewhere = samples.membership("someone", namespaces=[NAME])
        yield _probe("foreign-membership", "budget", "members: (home namespace|turned|take out)", elsewhere, anything)
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": NAME, "uid": NAME}
        owned = with_metadata(samples.budget_request(), ownerReferences=[owner])
        yield _probe("owned-request", "budget", "budget-requests: (home namespace|have an owner)", owned, anything)

    def gpu(self) -> Iterator[Probe]:
        pod = self.pod
        settings = manifest("v1", "ConfigMap")
        gpu = self.platform.spec.gpu
        injected = {"nvidia.cdi.k8s.io/container.main": "nvidia.com/gpu=all"}
        for name, words, attempt in (
            ("unbudgeted-device", "no budget", pod(self.asking({"probe.invalid/gpu": "1"}))),
            ("gpu-by-env", "VISIBLE_DEVICES", pod({"env": [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]})),
            ("gpu-by-cuda-version", "CUDA_VERSION", pod({"env": [{"name": "CUDA_VERSION", "value": "12.4"}]})),
            ("gpu-by-annotation", "reaches devices", with_metadata(pod(), annotations=injected)),
            ("gpu-taint", "tolerate", pod(tolerations=[{"key": gpu.taint_key, "operator": "Exists"}])),
        ):
            yield _probe(name, "gpu", f"gpus: {words}", attempt, pod())
        for name, key in (("gpu-by-key", "NVIDIA_VISIBLE_DEVICES"), ("gpu-by-cuda-key", "CUDA_VERSION")):
            yield _probe(name, "gpu", "gpu-keys: envFrom", settings | {"data": {key: "all"}}, settings)
        for tier, resource in gpu_tiers(self.tenant, self.platform).items():
            if resource in self.allow.resources:
                continue
            one = self.asking({resource: "1"})
            many = self.asking({resource: self._beyond(f"gpus.{tier}")})
            placed = self._on_tier(tier, gpu_class(tier))
            right = pod(one, **placed)
            elsewhere = pod(one, **placed | {"nodeSelector": {gpu.tier_label: NAME}})
            yield _probe(f"gpu-{tier}-elsewhere", "gpu", "gpus: must name a tier", elsewhere, right)
            refusal = _over(f"requests.{resource}")
            yield _probe(f"over-gpu-{tier}", "gpu", refusal, pod(many, **placed), right, refused_by="quota")

    def spare_gpus(self) -> Iterator[Probe]:
        for tier, count in spare_gpus(self.tenant, self.platform, self.namespace):
            name = f"spare-gpu-{tier.name}"
            placed = self._on_tier(tier.name, spare_gpu_class(tier.name))
            one = self.asking({tier.resource: "1"})
            right = self.pod(one, **placed)
            many = self.pod(self.asking({tier.resource: str(count + 1)}), **placed)
            yield _probe(f"over-{name}", "gpu", _over(quota_key(tier)), many, right, refused_by="quota")
            slow = self.pod(one, **placed, terminationGracePeriodSeconds=SPARE_GRACE_SECONDS + 1)
            yield _probe(f"{name}-grace", "gpu", "gpus: must end within", slow, right)
            eviction = manifest("policy/v1", "Eviction", deleteOptions={"gracePeriodSeconds": SPARE_GRACE_SECONDS + 1})
            evicting = Write("create", PODS, NAME, "eviction", eviction)
            yield _probe(f"{name}-eviction", "gpu", "spare-gpus: must end within", evicting, right, binds_admin=False)

    def resource_claims(self) -> Iterator[Probe]:
        """Only where a tier has a driver: elsewhere RBAC keeps members from claims."""
        tiers = self.platform.spec.gpu.driver_tiers
        own = [tier for tier in tiers if self.amounts.get(f"gpus.{tier.name}")]
        claim = samples.resource_claim
        foreign = {"deviceClassName": NAME}
        ours = {"deviceClassName": gpu_class(own[0].name)} if own else foreign
        right = claim({"exactly": ours}) if own else manifest("v1", "ConfigMap")
        second = claim({"exactly": ours}, {"exactly": foreign})
        attempts = {
            "claim-foreign-class": second,
            "claim-foreign-alternative": claim({"firstAvailable": [{"name": "a"} | ours, {"name": "b"} | foreign]}),
            "template-foreign-class": second
            | {"kind": RESOURCE_CLAIM_TEMPLATES.kind, "spec": {"spec": second["spec"]}},
        }
        for name, attempt in attempts.items() if tiers else ():
            yield _probe(name, "gpu", "resource-claims: must name a DeviceClass", attempt, right)
        if own:
            # The server's own validation answers first, unless an admin has labelled the namespace for that.
            refusal = f"admin access to devices requires|{refused_by('resource-claims', 'adminAccess')}"
            yield _probe("claim-admin-access", "gpu", refusal, claim({"exactly": ours | {"adminAccess": True}}), right)
            mps = {"driver": NVIDIA_DRIVER, "parameters": {"kind": "GpuConfig", "sharing": {"strategy": "MPS"}}}
            configured = claim({"exactly": ours}, config=[{"opaque": mps}])
            yield _probe("claim-driver-settings", "gpu", "resource-claims: beyond the card", configured, right)
        for tier in own:
            asked = {"deviceClassName": gpu_class(tier.name), "count": int(self.amounts[f"gpus.{tier.name}"]) + 1}
            greedy = claim({"exactly": asked})
            yield _probe(f"over-gpu-{tier.name}", "gpu", _over(quota_key(tier)), greedy, right, refused_by="quota")

    def _on_tier(self, tier: str, priority_class: str) -> Manifest:
        gpu = self.platform.spec.gpu
        return {
            "priorityClassName": priority_class,
            "nodeSelector": {gpu.tier_label: tier},
            "tolerations": [{"key": gpu.taint_key, "operator": "Exists"}],
        }

    def _beyond(self, key: str) -> str:
        return format_quantity(self.amounts.get(key, 0) + 1)


def refused_by(guard: str, words: str) -> str:
    return f"'{BY_NAME[guard].policy_name}'.*{re.escape(BY_NAME[guard].mark)}.*{words}"


def _over(key: str) -> str:
    return f"exceeded quota.*requested:.*{key}="
