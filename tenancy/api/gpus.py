"""How a GPU tier is counted, by a device plugin's resource or by resource claims, and the terms of spare GPUs."""

from platformkit.nodes import Tier
from tenancy.api.budget import GPUS, SPARE_GPUS
from tenancy.api.names import gpu_class, spare_gpu_class

SPARE_PRIORITY = -1000
"""Below the Cluster Autoscaler's cutoff of -10, so that it adds no node for a spare pod."""
SPARE_GRACE_SECONDS = 30
"""The longest that a spare pod may take to end. It is Kubernetes' default, so most pods need no change."""
NOT_LENT = (
    "a tier with a driver cannot be lent, as the scheduler evicts no pod for a DRA device, so a budgeted pod could not "
    "get its card back; take it out of allow.spareGpus"
)
DEVICE_CLASS_RESOURCE = "deviceclass.resource.kubernetes.io/"
"""Before the name of a DeviceClass, Kubernetes' resource name for its devices. `allow.resources` takes it."""
DEVICES_KEY = ".deviceclass.resource.k8s.io/devices"
"""After the name of a DeviceClass, the key of a quota on its devices."""


def quota_key(tier: Tier) -> str:
    """For a resource, only this spelling is enforced."""
    return gpu_class(tier.name) + DEVICES_KEY if tier.driver else f"requests.{tier.resource}"


def claimed_tier(key: str) -> str | None:
    """The tier, if this is the quota key of one with a driver."""
    is_ours = key.startswith(gpu_class("")) and key.endswith(DEVICES_KEY)
    return key.removeprefix(gpu_class("")).removesuffix(DEVICES_KEY) if is_ours else None


def counted_by(quota: str) -> str:
    """By the name of one of our quotas, gpus.TIER or spareGpus.TIER. Empty for any other."""
    for start, key in ((gpu_class(""), GPUS), (spare_gpu_class(""), SPARE_GPUS)):
        if quota.startswith(start):
            return key + quota.removeprefix(start)
    return ""
