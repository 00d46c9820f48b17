"""The guard on resource claims. A quota counts only the classes that it names, so a claim may name no other."""

from platformkit.model.kinds import RESOURCE_CLAIM_TEMPLATES, RESOURCE_CLAIMS
from tenancy.api.names import gpu_class
from tenancy.guards.policy import Guard, Rule, changed, on, settings

NVIDIA_DRIVER = "gpu.nvidia.com"
_KEPT = f"!{changed('spec')}"

DEVICES = Guard(
    "resource-claims",
    "gpu",
    "A ResourceClaim or its template with a DeviceClass outside the budget, in any request or alternative; "
    "admin access; a driver's settings, other than NVIDIA's time-slicing",
    [on(RESOURCE_CLAIMS.group, RESOURCE_CLAIMS.plural, RESOURCE_CLAIM_TEMPLATES.plural)],
    [
        Rule(
            "class",
            f"""{_KEPT} || (size(variables.choices) > 0 && variables.choices.all(choices, choices.all(choice,
            choice.?deviceClassName.orValue('') in variables.classes)))""",
            "a claim needs requests, and each must name a DeviceClass that this tenant has a budget in; ",
            """(size(variables.classes) == 0 ? '' : 'use ' + variables.classes.join(' or ') + ', or ')
            + 'ask an admin for budget.gpus, or for allow.resources if it is no GPU'""",
        ),
        Rule(
            "admin-access",
            f"{_KEPT} || variables.choices.all(choices, choices.all(choice, !choice.?adminAccess.orValue(false)))",
            "adminAccess reaches devices that others are using; leave it out",
        ),
        # With MPS, NVIDIA's driver starts a privileged pod of its own; with VFIO, it rebinds the card on the host.
        Rule(
            "config",
            f"""{_KEPT} || variables.devices.?config.orValue([]).all(config,
            config.?opaque.?driver.orValue('') != '{NVIDIA_DRIVER}' ? !variables.hasTier
            : [config.opaque.parameters].all(given, given.all(key, key in ['apiVersion', 'kind', 'sharing'])
            && given.?kind.orValue('') in ['GpuConfig', 'MigDeviceConfig']
            && (!has(given.sharing) || (given.sharing.all(key, key in ['strategy', 'timeSlicingConfig'])
            && given.sharing.?strategy.orValue('') == 'TimeSlicing'))))""",
            "these settings of the driver reach beyond the card; leave out config, or set only sharing by TimeSlicing",
        ),
    ],
    {
        "classes": settings("device-classes"),
        "devices": f"""dyn((variables.resource == '{RESOURCE_CLAIMS.plural}' ? variables.new.?spec
            : variables.new.?spec.?spec).?devices.orValue({{}}))""",
        # Version v1beta1 has no `exactly`: its fields stand in the request itself.
        "choices": """variables.devices.?requests.orValue([]).map(one, size(one.?firstAvailable.orValue([])) > 0
            ? one.firstAvailable : [one.?exactly.orValue(one)])""",
        "hasTier": f"""variables.choices.exists(choices, choices.exists(choice,
            choice.?deviceClassName.orValue('').startsWith('{gpu_class("")}')))""",
    },
)
