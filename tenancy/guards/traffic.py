"""Guards on Services, and on where a tenant's traffic goes. Quotas count node ports and load balancers."""

from ipaddress import IPv4Network

from tenancy.api.names import MANAGED_LABEL, OBJECT_NAME
from tenancy.guards import hosts, policy
from tenancy.guards.policy import Guard, Rule, changed, defaulted, duty, on, own, setting, settings
from tenancy.planning import network_policies
from tenancy.planning.network_policies import METADATA_V4, METADATA_V6


def _budgeted(name: str) -> str:
    """CEL: the budget has some of these. Where a namespace does not say, the quota decides alone."""
    return f"{setting(name)} != 'false'"


_UNEXPOSED = "use type: ClusterIP with a route, an Ingress or kubectl port-forward"

# Proxies resolve an ExternalName through the cluster's search path, where `db.shop` and `db-0.db.shop` are Services
# of the namespace shop. So a short name passes only if its end is far likelier to be a top-level domain.
_OUTSIDE = (
    "[.]$|^([^.]+[.]){3}|[.](com|org|net|edu|gov|io)$"
    "|^[^.]+[.][^.]+[.]([a-z]{2}|app|biz|cloud|corp|dev|example|info|internal|lan|local|tech|xyz)$"
)
_INSIDE = (
    "^([^.]+[.]){2,}(svc|pod)([.]|$)|(^|[.])(cluster[.]local|localhost|localdomain|metadata[.]google[.]internal)[.]?$"
    "|(^|[.])([0-9]+|0x[0-9a-f]*)[.]?$|^[^.]*[.]?$"
)

_NO_NEW_HEALTH_PORT = (
    f"""variables.new.spec.?healthCheckNodePort.orValue(0) == 0 || !{changed("spec.healthCheckNodePort")}"""
)
SERVICES = Guard(
    "services",
    "traffic",
    "`externalIPs`; an ExternalName into the cluster outside the tenant; external-dns names outside its domains; "
    "a node port or load balancer when the budget has none; choosing a `healthCheckNodePort`",
    [on("", "services")],
    [
        Rule(
            "external-ips",
            """variables.new.spec.?externalIPs.orValue([])
            .all(address, !variables.creating && address in variables.old.spec.?externalIPs.orValue([]))""",
            "externalIPs would take over traffic meant for others; use an Ingress, or a LoadBalancer within the budget",
        ),
        Rule(
            "external-name",
            f"""variables.new.spec.type != 'ExternalName' || !({changed("spec.externalName")} || {changed("spec.type")})
            || variables.ownService || (variables.target.matches('{_OUTSIDE}') && !variables.inside)""",
            "this ExternalName could lead into the cluster; write SERVICE.NAMESPACE.svc.cluster.local for a Service "
            "of this tenant, or an outside host's full name with a dot at its end",
        ),
        hosts.PUBLISHED,
        # The quota cannot tell a NodePort Service's ports from a load balancer's, nor say what to do instead.
        Rule(
            "node-port",
            f"""variables.new.spec.type != 'NodePort' || {_budgeted("node-ports")} || (variables.becomes == ''
            && size(variables.new.spec.ports) <= size(variables.old.spec.ports))""",
            f"this tenant's budget has no node ports; {_UNEXPOSED}, or ask an admin for budget.nodePorts",
        ),
        Rule(
            "load-balancer",
            f"variables.becomes != 'LoadBalancer' || {_budgeted('load-balancers')}",
            f"this tenant's budget has no load balancers; {_UNEXPOSED}, or ask an admin for budget.loadBalancers",
        ),
        Rule(
            "load-balancer-ports",
            f"""variables.new.spec.type != 'LoadBalancer' || {_budgeted("load-balancer-ports")}
            || !({changed("spec.type")} || {changed("spec.allocateLoadBalancerNodePorts")})
            || (!variables.new.spec.?allocateLoadBalancerNodePorts.orValue(true)
            && (!variables.creating || variables.new.spec.ports.all(port, !has(port.nodePort))))""",
            "this tenant's budget has no node ports, and a load balancer takes one for each of its ports; set "
            "allocateLoadBalancerNodePorts: false and name no nodePort, or ask an admin for budget.nodePorts",
        ),
        # The quota does not count this port, which the server has allocated by now.
        Rule(
            "health-check-port",
            f"""{_NO_NEW_HEALTH_PORT} || {_budgeted("load-balancer-ports")}""",
            "this tenant's budget has no node ports, and externalTrafficPolicy: Local takes one for health checks; "
            "use Cluster, or ask an admin for budget.nodePorts",
        ),
        Rule(
            "chosen-health-check-port",
            f"""{_NO_NEW_HEALTH_PORT} || ({defaulted("healthCheckNodePort")})""",
            "healthCheckNodePort would pick a node port that no quota counts; leave it out, and one is allocated",
        ),
    ],
    {
        **policy.ADDED,
        "becomes": f"{changed('spec.type')} ? variables.new.spec.type : ''",
        **hosts.OWN_HOSTS,
        "target": "variables.new.spec.?externalName.orValue('')",
        "inside": f"variables.target.matches('{_INSIDE}')",
        "parts": "variables.target.split('.')",
        "isFull": """variables.target.matches('^([^.]+[.]){2,3}svc([.].*)?$')
            && size(variables.parts.filter(part, part in ['svc', 'pod'])) == 1""",
        "ownService": f"""variables.isFull ? {own("variables.parts[variables.parts.indexOf('svc') - 1]")}
            : size(variables.parts) in [2, 3] && !variables.inside
            && {own("variables.parts[size(variables.parts) - 1]")}""",
    },
)

ENDPOINTS = Guard(
    "endpoints",
    "traffic",
    "Endpoints and EndpointSlices with addresses, unless a controller that keeps them writes them",
    [on("", "endpoints"), on("discovery.k8s.io", "endpointslices")],
    [
        Rule(
            "addresses",
            f"""variables.empty || !({changed("subsets")} || {changed("endpoints")}) || variables.keepsEndpoints""",
            "hand-written endpoints could lead to another tenant's pods; give the Service a selector, "
            "or use an ExternalName for an outside host",
        )
    ],
    {
        "empty": """[variables.new.?subsets.orValue(null), variables.new.?endpoints.orValue(null)]
            .all(found, found == null || size(found) == 0)""",
        "keepsEndpoints": f"""request.resource.group == '' ? {duty("update", "endpoints")}
            : {duty("update", "endpointslices", "discovery.k8s.io")}""",
    },
)

_RANGES = [[int(block[0]), int(block[-1])] for block in map(IPv4Network, METADATA_V4)]
_EXCEPTS = f"0.0.0.0/0 except {', '.join(METADATA_V4)}"


def _spans(cidrs: str) -> str:
    """CEL: each IPv4 block as its first and last address."""
    return f"""{cidrs}.map(cidr, cidr.replace('/', '.').split('.').map(part, int(part)))
    .map(n, [((n[0] * 256 + n[1]) * 256 + n[2]) * 256 + n[3], variables.sizes[n[4]]])
    .map(n, [n[0] - n[0] % n[1], n[0] - n[0] % n[1] + n[1] - 1])"""


EGRESS = Guard(
    "egress",
    "traffic",
    "A NetworkPolicy that would open the cloud's metadata service again or, under `egress: listed`, any other range",
    [on("networking.k8s.io", "networkpolicies")],
    [
        # NetworkPolicies only add up, so one that allows everything would undo the platform's.
        Rule(
            "metadata-service",
            f"""variables.fromPlatform || {setting("metadata-service")} == 'open'
            || variables.risky.all(rule, size(rule.?to.orValue([])) > 0
            && rule.to.filter(peer, has(peer.ipBlock) && !(peer.ipBlock.cidr in variables.identity))
            .map(peer, peer.ipBlock).all(block, block.cidr.contains(':')
            ? block.cidr.matches(variables.harmless) || {list(METADATA_V6)}.all(a, a in block.?except.orValue([]))
            : {_spans("[block.cidr]")}.all(open, {_RANGES}.all(shut, open[1] < shut[0] || shut[1] < open[0]
            || {_spans("block.?except.orValue([])")}.exists(cut,
            cut[0] <= [open[0], shut[0]].max() && [open[1], shut[1]].min() <= cut[1])))))""",
            "this egress rule would open the cloud's metadata service; drop it, as the platform allows all other "
            "egress already, or name its ports by number, without "
            f"{' and '.join(map(str, network_policies.METADATA_PORTS))}, or write {_EXCEPTS} "
            f"(and, only if the cluster has IPv6, ::/0 except {', '.join(METADATA_V6)})",
        ),
        Rule(
            "ranges",
            f"""{setting("egress")} != 'listed' || variables.fromPlatform
            || variables.new.spec.?egress.orValue([]).all(rule, rule in variables.oldRules
            || (size(rule.?to.orValue([])) > 0 && rule.to.all(peer, !has(peer.ipBlock)
            || peer.ipBlock.cidr in variables.ranges + variables.identity || (!peer.ipBlock.cidr.contains(':')
            && {_spans("[peer.ipBlock.cidr]")}.all(open,
            variables.listed.exists(range, range[0] <= open[0] && open[1] <= range[1]))))))""",
            "this tenant's egress is held to listed ranges; give each rule a `to` with pods, namespaces or a part of",
            f"""': ' + (size(variables.ranges) == 0 ? 'none yet' : {setting("egress-ranges")})
            + ' (allow.egressRanges)'""",
        ),
    ],
    {
        "sizes": str([2 ** (32 - bits) for bits in range(33)]),
        "ranges": settings("egress-ranges"),
        "listed": _spans("variables.ranges.filter(cidr, !cidr.contains(':'))"),
        # Inside 2000::/3, or a private range whose first groups differ from those of every metadata service.
        "harmless": """'^[23][0-9a-f]{3}:.*/([3-9]|[1-9][0-9]+)$'
            + '|^fd(0[1-9a-f]|2[1-9a-f]|[13-9a-f][0-9a-f]):.*/(1[6-9]|[2-9][0-9]|1[0-9][0-9])$'
            + '|^fd00:([0-9a-f]{1,2}|[1-9][0-9a-f]{2,3})?:.*/(3[2-9]|[4-9][0-9]|1[0-9][0-9])$'""",
        # A changed allowance reaches the platform's policies before it reaches the namespace's annotations.
        "fromPlatform": f"""variables.new.metadata.name.startsWith('{OBJECT_NAME}')
            && variables.new.metadata.?labels[?'{MANAGED_LABEL}'].hasValue() && variables.isAdmin""",
        "identity": f"""{[network_policies.POD_IDENTITY_V4, network_policies.POD_IDENTITY_V6]}
            + ({setting("workload-identity")} == 'gke' ? {list(network_policies.GKE_METADATA)} : [])""",
        # A rule that predates the guard may stay, as long as it applies to the same pods.
        "oldRules": f"""{changed("spec.podSelector")} || {changed("spec.policyTypes")} ? []
            : variables.old.spec.?egress.orValue([])""",
        # Cilium has looked a port's name up in every pod, so a name can stand for any number.
        "risky": f"""variables.new.spec.?egress.orValue([]).filter(rule, (size(rule.?ports.orValue([])) == 0
            || rule.ports.exists(p, p.?protocol.orValue('TCP') == 'TCP' && (!has(p.port) || type(p.port) != int
            || {list(network_policies.METADATA_PORTS)}.exists(n, p.port <= n && n <= p.?endPort.orValue(p.port)))))
            && !(rule in variables.oldRules))""",
    },
)
