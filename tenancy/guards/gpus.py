"""Guards that tie a GPU to its tier. The quota of the tier's PriorityClass does the counting."""

from tenancy.api.names import gpu_class
from tenancy.guards import policy
from tenancy.guards.policy import WORKLOADS, Guard, Rule, confined, defaulted, leaves_open, on, setting, settings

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
_NO_NEW_DEVICES = "!variables.creating || size(variables.devices) == 0"

GPUS = Guard(
    "gpus",
    "gpu",
    "A device or huge pages outside the budget; a GPU without its tier's class, and its selector or affinity; "
    "resource claims; GPUs chosen by environment or annotation; tolerating the GPU taint with no GPU",
    [on("", "pods", "pods/ephemeralcontainers")],
    [
        Rule(
            "budget",
            f"{_NO_NEW_DEVICES} || size(variables.fitting) > 0",
            "this tenant has no budget for what the pod asks for",
            f"""' (' + variables.devices[0] + '); ' + (size(variables.tiers) == 0 ? ''
            : 'use the resource name of one tier (' + {setting("gpu-tiers")} + '), or ')
            + 'ask an admin for budget.gpus, or for allow.resources if it is no GPU'""",
        ),
        Rule(
            "tier",
            f"""{_NO_NEW_DEVICES} || size(variables.fitting) == 0
            || (variables.willBeFilledIn && variables.onlyTier != '')
            || (variables.byClass.exists(tier, tier in variables.bySelector)
            && (!({_TAINTED}) || variables.tolerates))""",
            "a pod with a GPU must name a tier that this tenant has a budget in",
            f"""' (' + variables.fitting.join(', ') + '), by class and by selector or required node affinity; '
            + 'add to its spec: priorityClassName: {gpu_class("")}'
            + variables.advised + ', nodeSelector: {{' + variables.label + ': ' + variables.advised + '}}'
            + ({_TAINTED} ? ', tolerations: [{{key: ' + variables.taint + ', operator: Exists}}]' : '')""",
        ),
        Rule(
            "taint",
            """!variables.addedTolerations.exists(t, t.?key.orValue('') == variables.taint)
            || size(variables.devices) > 0 || variables.tiers.exists(tier, variables.containers.exists(c,
            string(c.?resources.?limits[?tier[1]].orValue('0')) != '0'))""",
            f"only a pod with a GPU may tolerate the taint of GPU nodes; drop the toleration, or {_ASK}",
        ),
        Rule(
            "resource-claims",
            "!variables.creating || size(variables.new.spec.?resourceClaims.orValue([])) == 0",
            f"the budget cannot count resourceClaims; {_ASK}",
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
        "tiers": f"{settings('gpu-tiers')}.map(pair, pair.split('='))",
        "fitting": "variables.tiers.filter(tier, variables.devices.all(name, name == tier[1])).map(tier, tier[0])",
        "label": setting("gpu-tier-label"),
        "taint": setting("gpu-taint-key"),
        "tolerates": """variables.new.spec.?tolerations.orValue([])
            .exists(t, t.?key.orValue('') in ['', variables.taint])""",
        "className": "variables.new.spec.?priorityClassName.orValue('')",
        "counted": settings("gpu-classes"),
        "byClass": f"""variables.fitting.filter(tier, variables.className == '{gpu_class("")}' + tier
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
