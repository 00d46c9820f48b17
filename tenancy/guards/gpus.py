"""Guards that tie a GPU to its tier, and keep a spare one easy to take back. Quotas do the counting."""

from tenancy.api.gpus import SPARE_GRACE_SECONDS
from tenancy.api.names import gpu_class, spare_gpu_class
from tenancy.guards import policy
from tenancy.guards.policy import WORKLOADS, Guard, Rule, confined, defaulted, leaves_open, may, on, setting, settings

# A vendor's container runtime hands out the cards that these name, with no request.
_SELECTORS = [
    *(f"{vendor}_VISIBLE_DEVICES" for vendor in ("NVIDIA", "AMD", "HABANA", "ASCEND")),
    "NVIDIA_IMEX_CHANNELS",
]
# NVIDIA's runtime gives every card to a container that has CUDA_VERSION and no NVIDIA_VISIBLE_DEVICES.
_VARIABLES = [*_SELECTORS, "CUDA_VERSION"]
# Read by CDI, by the NRI plugins of NVIDIA, containerd and GKE, and by CRI-O.
_INJECTING = (
    "^([^/]*[.])?cdi[.]k8s[.]io/|^(devices|cdi-devices|mounts)[.](nri[.]io|noderesource[.]dev|gke[.]io)(/|$)"
    "|^io[.]kubernetes[.]cri-o[.]Devices$"
)
_ASK = "ask for a GPU in resources.limits"
_TAINTED = f"{setting('gpu-tainted')} == 'true'"
_NO_NEW_DEVICES = "!variables.creating || size(variables.devices) == 0 || variables.mayNotBorrow"
_GPU_CLASS = f"^({gpu_class('')}|gpu[.]|mig[.])"  # ours, or a vendor's that the admin allowed
_SPARE = spare_gpu_class("")
_GRACE = f"a pod on a spare GPU must end within {SPARE_GRACE_SECONDS} seconds"

GPUS = Guard(
    "gpus",
    "gpu",
    "A device or huge pages outside the budget; a GPU without its tier's class, and its selector or affinity; "
    "resource claims with no class to claim from, or beyond a budget that fell; "
    "a spare GPU that is not allowed, or with a long grace period or a postStart hook; "
    "GPUs chosen by environment or annotation; tolerating the GPU taint with no GPU",
    [on("", "pods", "pods/ephemeralcontainers")],
    [
        Rule(
            "spare",
            "!variables.creating || !variables.mayNotBorrow",
            "this namespace may not use spare GPUs of that tier; ask an admin for allow.spareGpus, "
            "which is for the home namespace or one of spec.namespaces, and needs a GPU that is not in allow.resources",
        ),
        Rule(
            "spare-grace",
            f"""!variables.creating || !variables.isSpare
            || (variables.new.spec.?terminationGracePeriodSeconds.orValue(0) <= {SPARE_GRACE_SECONDS}
            && variables.containers.all(c, [c.?livenessProbe, c.?startupProbe].all(probe,
            probe.?terminationGracePeriodSeconds.orValue(0) <= {SPARE_GRACE_SECONDS})))""",
            f"{_GRACE}; lower terminationGracePeriodSeconds, and save its work as it goes",
        ),
        # The kubelet does not begin to end a pod while such a hook runs.
        Rule(
            "spare-hook",
            """!variables.creating || !variables.isSpare
            || !variables.containers.exists(c, c.?lifecycle.?postStart.hasValue())""",
            f"{_GRACE}, which a postStart hook can prevent; do that work in the container's command",
        ),
        Rule(
            "budget",
            f"{_NO_NEW_DEVICES} || size(variables.fitting) > 0",
            "this tenant has no budget for what the pod asks for",
            f"""' (' + variables.devices[0] + '); ' + (size(variables.tiers) == 0 ? ''
            : 'use the resource name of one tier (' + variables.tiers.map(tier, tier.join('=')).join(',') + '), or ')
            + ({setting("device-classes")} == '' ? ''
            : 'use a resource claim of the class ' + {settings("device-classes")}.join(' or ') + ', or ')
            + (variables.isSpare || size(variables.spareTiers) == 0 ? ''
            : 'borrow one with priorityClassName: {_SPARE}' + variables.spareTiers[0][0] + ', or ')
            + 'ask an admin for budget.gpus, or for allow.resources if it is no GPU'""",
        ),
        Rule(
            "tier",
            f"""{_NO_NEW_DEVICES} || size(variables.fitting) == 0
            || (variables.willBeFilledIn && variables.onlyTier != '')
            || (variables.isQueued && variables.possible.exists(tier,
            tier in variables.byClass || variables.willBeFilledIn))
            || (variables.byClass.exists(tier, tier in variables.bySelector)
            && (!({_TAINTED}) || variables.tolerates))""",
            "a pod with a GPU must name a tier that this tenant has a budget in",
            f"""' (' + variables.fitting.join(', ') + '), by class and by selector or required node affinity; '
            + 'add to its spec: priorityClassName: ' + variables.classPrefix
            + variables.advised + ', nodeSelector: {{' + variables.label + ': ' + variables.advised + '}}'
            + ({_TAINTED} ? ', tolerations: [{{key: ' + variables.taint + ', operator: Exists}}]' : '')""",
        ),
        Rule(
            "taint",
            f"""!variables.addedTolerations.exists(t, t.?key.orValue('') == variables.taint)
            || size(variables.devices) > 0
            || (variables.claims && {settings("device-classes")}.exists(name, name.matches('{_GPU_CLASS}')))
            || variables.tiers.exists(tier, variables.containers.exists(c,
            string(c.?resources.?limits[?tier[1]].orValue('0')) != '0'))""",
            f"only a pod with a GPU may tolerate the taint of GPU nodes; drop the toleration, or {_ASK}",
        ),
        Rule(
            "resource-claims",
            f"!variables.creating || !variables.claims || {setting('device-classes')} != ''",
            f"this tenant has no budget in a GPU tier that resourceClaims can get; {_ASK}, or ask an admin",
        ),
        Rule(
            "old-claims",
            f"""!variables.creating || !{settings("gpus-beyond")}.exists(held, held.startsWith('gpus.'))
            || !variables.new.spec.?resourceClaims.orValue([]).exists(claim, has(claim.resourceClaimName))""",
            "this namespace's ResourceClaims hold more GPUs than its budget, so no new pod may name one; delete some. "
            "With no controller, an admin must then run `platformkit tenant apply`",
        ),
        Rule(
            "variable",
            f"""variables.added.all(c, c.?env.orValue([]).all(e, !(e.name in variables.reserved)
            || (e.name != 'CUDA_VERSION' ? e.?value.orValue('') in ['none', 'void']
            : c.env.exists(other, other.name == '{_SELECTORS[0]}'))))""",
            f"the variables {', '.join(_VARIABLES)} reach GPUs outside the budget; leave them out, and {_ASK}",
        ),
        Rule(
            "prefix",
            """variables.added.all(c, c.?envFrom.orValue([]).all(source, source.?prefix.orValue('') == ''
            || !variables.reserved.exists(name, name.startsWith(source.prefix))))""",
            f"this envFrom prefix could spell one of {', '.join(_VARIABLES)}; use another",
        ),
        Rule(
            "annotation",
            policy.none_added(_INJECTING),
            f"an annotation for CDI, NRI or CRI-O reaches devices outside the budget; leave it out, and {_ASK}",
        ),
    ],
    {
        **policy.ADDED,
        "reserved": str(_VARIABLES),
        "oldNames": "variables.oldContainers.map(c, c.name)",
        "added": "variables.containers.filter(c, !(c.name in variables.oldNames))",
        "free": f"['cpu', 'memory', 'ephemeral-storage'] + {settings('resources')}",
        "askers": "variables.containers + [variables.new.spec]",
        # A name under kubernetes.io, as a device class has, needs no limit. CEL cannot flatten lists but through text.
        "devices": """(variables.askers.map(c, c.?resources.?limits.orValue({}))
            + variables.askers.map(c, c.?resources.?requests.orValue({})))
            .map(asked, asked.filter(name, !(name in variables.free) && string(asked[name]) != '0').join(','))
            .join(',').split(',').filter(name, name != '')""",
        "claims": "size(variables.new.spec.?resourceClaims.orValue([])) > 0",
        "claimsGpus": f"""variables.claims && !('gpu' in variables.lifted)
            && {setting("device-classes")}.startsWith('{gpu_class("")}')""",
        "className": "variables.new.spec.?priorityClassName.orValue('')",
        "isSpare": f"variables.className.startsWith('{_SPARE}')",
        "classPrefix": f"variables.isSpare ? '{_SPARE}' : '{gpu_class('')}'",
        "spareTiers": f"{settings('spare-gpu-tiers')}.map(pair, pair.split('='))",
        "tiers": f"""variables.isSpare ? variables.spareTiers.filter(tier, variables.className == '{_SPARE}' + tier[0])
            : {settings("gpu-tiers")}.map(pair, pair.split('='))""",
        "mayNotBorrow": "variables.isSpare && size(variables.tiers) == 0",
        "fitting": "variables.tiers.filter(tier, variables.devices.all(name, name == tier[1])).map(tier, tier[0])",
        "label": setting("gpu-tier-label"),
        "taint": setting("gpu-taint-key"),
        "tolerates": """variables.new.spec.?tolerations.orValue([])
            .exists(t, t.?key.orValue('') in ['', variables.taint])""",
        "counted": settings("gpu-classes"),
        "byClass": """variables.fitting.filter(tier, variables.className == variables.classPrefix + tier
            || variables.className + '=' + tier in variables.counted)""",
        "bySelector": f"variables.fitting.filter(tier, {confined('key == variables.label && value == tier')})",
        "classIsOpen": f"""(variables.className == '' || ({defaulted("priorityClassName")}))
            && (variables.new.spec.?priority.orValue(0) == 0 || ({defaulted("priority")}))
            && (variables.new.spec.?preemptionPolicy.orValue('Never') == 'Never'
            || ({defaulted("preemptionPolicy")}))""",
        "selectable": f"variables.fitting.filter(tier, {leaves_open('variables.label', 'tier')})",
        "possible": "variables.selectable.filter(tier, variables.classIsOpen || tier in variables.byClass)",
        # The tier that is filled in. Where the guard is lifted, a pod may be meant for any node.
        "onlyTier": """size(variables.devices) > 0 && size(variables.possible) == 1 && !('gpu' in variables.lifted)
            ? string(variables.possible[0]) : ''""",
        "advised": "(variables.possible + variables.selectable + variables.byClass + variables.fitting)[0]",
    },
    shares=WORKLOADS,
)

# Once a pod is ending, the scheduler's own deletion does not shorten its time.
SPARE_DELETION = Guard(
    "spare-gpus",
    "gpu",
    "Deleting or evicting a pod on a spare GPU with a long grace period",
    [on("", "pods", operations=["DELETE"]), on("", "pods/eviction", operations=["CREATE"])],
    [
        # The server may have put the pod's own period into the options, and that must never keep it from going.
        Rule(
            "deletion",
            f"""variables.creating || !variables.old.spec.?priorityClassName.orValue('').startsWith('{_SPARE}')
            || [dyn({SPARE_GRACE_SECONDS}), variables.old.spec.?terminationGracePeriodSeconds.orValue(0),
            variables.old.metadata.?deletionGracePeriodSeconds.orValue(0)]
            .exists(most, dyn(request.options).?gracePeriodSeconds.orValue(0) <= most)""",
            f"{_GRACE}; delete it with a shorter --grace-period",
            audited=False,
        ),
        # An eviction does not show its pod, so this holds for all of the namespace's. Node drains are exempt.
        Rule(
            "eviction",
            f"""!variables.creating
            || ({setting("spare-gpu-tiers")} == '' && !{setting("gpus-beyond")}.contains('spareGpus.'))
            || variables.new.?deleteOptions.?gracePeriodSeconds.orValue(0) <= {SPARE_GRACE_SECONDS}
            || {may("create", "pods/eviction")}""",
            f"{_GRACE}; leave out the eviction's gracePeriodSeconds",
            audited=False,
        ),
    ],
)

GPU_KEYS = Guard(
    "gpu-keys",
    "gpu",
    "A ConfigMap or Secret key that would choose GPUs through `envFrom`",
    [on("", "configmaps", "secrets")],
    [
        Rule(
            "key",
            f"""{_VARIABLES}.all(name, !variables.new.?data[?name].hasValue()
            || (!variables.creating && variables.new.data[?name] == variables.old.?data[?name]))""",
            f"through envFrom, the keys {', '.join(_VARIABLES)} reach GPUs outside the budget; "
            f"leave them out, and {_ASK}",
        )
    ],
)
