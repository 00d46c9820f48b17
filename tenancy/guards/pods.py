"""Guards on pods. They bind every caller, since controllers make most pods, with rights that the tenant lacks."""

from tenancy.api.names import TENANT_LABEL, gpu_class, spare_gpu_class
from tenancy.guards.policy import WORKLOADS, Guard, Rule, defaulted, on, own, setting, settings
from tenancy.planning.capacity import CORDON_TAINTS

_PODS = [on("", "pods")]
_CONTAINERS = [on("", "pods", "pods/ephemeralcontainers")]

HOST = Guard(
    "host",
    "host",
    "Probes and lifecycle hooks that aim the kubelet at another host",
    [on("", "pods", operations=["CREATE"])],
    [
        # Pod Security refuses these only from Kubernetes 1.34.
        Rule(
            "probe-host",
            """variables.containers.all(c, [c.?livenessProbe, c.?readinessProbe, c.?startupProbe,
            c.?lifecycle.?postStart, c.?lifecycle.?preStop].all(action,
            action.?httpGet.?host.orValue('') == '' && action.?tcpSocket.?host.orValue('') == ''))""",
            "the kubelet would send this probe or hook from the node's own network; leave out its host",
        )
    ],
    shares=WORKLOADS,
)

_TERMS = " + ".join(
    f"""variables.new.spec.?affinity.?{kind}.?requiredDuringSchedulingIgnoredDuringExecution.orValue([])
    + variables.new.spec.?affinity.?{kind}.?preferredDuringSchedulingIgnoredDuringExecution.orValue([])
    .map(weighted, weighted.podAffinityTerm)"""
    for kind in ("podAffinity", "podAntiAffinity")
)

PLACEMENT = Guard(
    "placement",
    "placement",
    "`nodeName`; tolerating every taint, the control plane's or a cordon; priority above zero; "
    "affinity to other tenants' pods",
    _PODS,
    [
        Rule(
            "node-name",
            "!variables.creating || variables.new.spec.?nodeName.orValue('') == ''",
            "nodeName goes around the scheduler; use a nodeSelector or node affinity",
        ),
        Rule(
            "toleration",
            f"""variables.addedTolerations.all(t, [t.?key.orValue('')].all(key,
            !(key in {["", "CriticalAddonsOnly", *CORDON_TAINTS]}) && !key.startsWith('node-role.kubernetes.io/')
            && (key != 'node.kubernetes.io/unschedulable' || variables.daemon)))""",
            "a pod may not tolerate every taint, a node role's, CriticalAddonsOnly or a cordon; "
            "give each toleration the key of one taint that is meant for you",
        ),
        Rule(
            "priority",
            f"""!variables.creating || !variables.preempts
            || variables.priorityClass in variables.allowed || ({defaulted("priorityClassName")})""",
            "a priority class above zero would evict other tenants' pods; leave out priorityClassName, "
            "or ask an admin to add it to allow.priorityClasses",
        ),
        Rule(
            "affinity",
            f"""!variables.creating || variables.terms.all(term, term.?namespaces.orValue([]).all(name, {own("name")})
            && (!has(term.namespaceSelector)
            || term.namespaceSelector.?matchLabels[?'{TENANT_LABEL}'].orValue('') == variables.tenant))""",
            "pod affinity may look only at this tenant's namespaces; leave out namespaces and namespaceSelector",
            f"', or use matchLabels: {{{TENANT_LABEL}: ' + variables.tenant + '}}'",
        ),
    ],
    {
        "daemon": """variables.controlPlane
            && variables.new.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'DaemonSet')""",
        "priorityClass": "variables.new.spec.?priorityClassName.orValue('')",
        # Only a pod is given its class's value. A template's class may be harmless, and most are not.
        "preempts": f"""variables.isTemplate
            ? variables.priorityClass != ''
            && !variables.priorityClass.matches('^({gpu_class("")}|{spare_gpu_class("")})[^.]*$')
            : variables.new.spec.?priority.orValue(0) > 0""",
        "allowed": settings("priority-classes"),
        "terms": _TERMS,
    },
    shares=WORKLOADS,
)

IMAGES = Guard(
    "images",
    None,
    "Images from outside `allow.registries`, if it is set; any pull policy but `Always`, with `allow.alwaysPull`",
    _CONTAINERS,
    [
        Rule(
            "registry",
            """size(variables.registries) == 0 || variables.fullNames.all(image, variables.registries.exists(r,
            image.startsWith(r + '/') || (r.contains('/')
            && (image == r || image.startsWith(r + ':') || image.startsWith(r + '@')))))""",
            "an image is not from a registry that this tenant may use; push it to one of",
            f"': ' + {setting('registries')}",
        ),
        Rule(
            "always-pull",
            f"""{setting("always-pull")} != 'true' || (variables.added.all(c, c.imagePullPolicy == 'Always')
            && variables.mounted.all(image, image.?pullPolicy.orValue('') == 'Always'))""",
            "images must be pulled each time here; set imagePullPolicy: Always on every container",
        ),
    ],
    {
        "registries": settings("registries"),
        "oldImages": "variables.oldContainers.map(c, c.name + ' ' + c.?image.orValue(''))",
        "added": "variables.containers.filter(c, !(c.name + ' ' + c.?image.orValue('') in variables.oldImages))",
        "mounted": """!variables.creating ? []
            : variables.new.spec.?volumes.orValue([]).filter(v, has(v.image)).map(v, v.image)""",
        # As container runtimes read a name: its first part is a host only if it looks like one.
        "fullNames": """(variables.added.map(c, c.?image.orValue(''))
            + variables.mounted.map(image, image.?reference.orValue(''))).map(image,
            !image.contains('/') ? 'docker.io/library/' + image
            : image.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? image : 'docker.io/' + image)""",
    },
    shares=WORKLOADS,
)
