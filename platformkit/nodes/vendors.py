"""What a node's vendor labels say of its GPU: which card, and how much memory one device gives a pod."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from platformkit.nodes.sizes import from_name, nominal

Labels = Mapping[str, str]

_NVIDIA = "nvidia.com/gpu"
_AMD = "amd.com/gpu"
SHARED_SUFFIX = ".shared"
"""With renameByDefault, NVIDIA's device plugin adds this to the resource name of a shared device."""
_GKE = "cloud.google.com/gke-"
# Most exact first: discovery on the node itself, then what the cloud says of the machine type.
_NAMES = (
    "nvidia.com/gpu.product",
    "amd.com/gpu.product-name",
    "karpenter.k8s.aws/instance-gpu-name",
    "eks.amazonaws.com/instance-gpu-name",
    "karpenter.azure.com/sku-gpu-name",
    f"{_GKE}accelerator",
)
_MEMORIES = ("nvidia.com/gpu.memory", "karpenter.k8s.aws/instance-gpu-memory", "eks.amazonaws.com/instance-gpu-memory")
_MAKERS = (
    "karpenter.k8s.aws/instance-gpu-manufacturer",
    "eks.amazonaws.com/instance-gpu-manufacturer",
    "karpenter.azure.com/sku-gpu-manufacturer",
)
_SIGNS = ("nvidia.com/gpu.present", "nvidia.com/gpu.count", f"{_GKE}gpu", "feature.node.kubernetes.io/amd-gpu")
_SHARING = ("nvidia.com/gpu.sharing-strategy", f"{_GKE}gpu-sharing-strategy")

_MIG_PROFILE = re.compile(r"(?:^|-MIG-)(?:[0-9]c\.)?[0-9]g\.([0-9]{1,4})gb")
_MIG_SLICE = re.compile(r"(nvidia\.com/mig-(?:[0-9]c\.)?[0-9]g\.([0-9]{1,4})gb(?:[.-][a-z]+)*)\.count")
_VGPU_PROFILE = re.compile(r"-([0-9]{1,3})[ABCQ](?:-SHARED)?$")
_AMD_LABEL = re.compile(r"(?:beta\.)?amd\.com/gpu\.(?:vram|device-id|family|cu-count|product-name)")
_AMD_VRAM = re.compile(r"(?:beta\.)?amd\.com/gpu\.vram[.=]([0-9]{1,4})G(?:=.*)?")
_MEMORY = re.compile(r"([0-9]{1,15})(Mi?B?|Gi?B?)?")
# No card has this many MiB and none so few bytes, so a larger figure is in bytes.
_BYTES_FROM = 2**24


@dataclass(frozen=True, slots=True)
class Card:
    """A node's GPU. `gib` is None where the labels cannot tell."""

    name: str | None
    resource: str
    gib: int | None
    why: str


def read_card(labels: Labels, offered: Collection[str] = ()) -> Card | None:
    """The node's card, or None if its labels show none. `offered` names the resources that the node has some of."""
    card = _from_labels(labels)
    if card is None or card.resource in offered:
        return card
    shared = card.resource + SHARED_SUFFIX
    return replace(card, resource=shared) if shared in offered or _is_renamed(labels, card.resource) else card


def _is_renamed(labels: Labels, resource: str) -> bool:
    """Feature discovery adds -SHARED to the product of a shared device, unless its resource is renamed instead."""
    product = labels.get(f"{resource}.product")
    replicas = labels.get(f"{resource}.replicas", "")
    return bool(product and not product.endswith("-SHARED") and re.fullmatch("[2-9]|[1-9][0-9]+", replicas))


def _from_labels(labels: Labels) -> Card | None:
    if labels.get("nvidia.com/gpu.present") == "false" or labels.get("nvidia.com/gpu.count") == "0":
        labels = {key: value for key, value in labels.items() if not key.startswith("nvidia.com/")}
    name = next((labels[key] for key in _NAMES if labels.get(key)), None)
    amd = any(map(_AMD_LABEL.match, labels)) or labels.get("feature.node.kubernetes.io/amd-gpu") == "true"
    slices = {
        match[1]: int(match[2])
        for key, count in labels.items()
        if (match := _MIG_SLICE.fullmatch(key)) and count != "0"
    }
    signs = (*_SIGNS, *_MEMORIES, f"{_GKE}gpu-partition-size")
    if not (name or amd or slices or any(labels.get(key, "false") != "false" for key in signs)):
        return None

    # An AMD processor's built-in graphics often sit beside the NVIDIA card that does the work.
    if amd and not any(key.startswith(("nvidia.com/gpu.", "nvidia.com/mig-")) for key in labels):
        return Card(name, _AMD, *_amd_size(labels))
    if name == labels.get("amd.com/gpu.product-name"):
        name = None
    resource = _AMD if any(labels.get(key) == "amd" for key in _MAKERS) else _NVIDIA
    replicas = labels.get("nvidia.com/gpu.replicas")
    if slices and replicas == "0" and len(slices) == 1:
        [(resource, gib)] = slices.items()
        return Card(name, resource, gib, "every device is a MIG slice of this size")
    if slices and replicas in (None, "0"):
        sizes = ", ".join(map(str, sorted(set(slices.values()))))
        return Card(name, resource, None, f"MIG slices of {sizes} GiB, and no sign of a whole card: no one size")
    if replicas == "0":
        return Card(name, resource, None, "nvidia.com/gpu.replicas is 0: the node offers no whole card")
    sharing = {labels.get(key) for key in _SHARING}
    if "mps" in sharing:
        return Card(name, resource, None, "shared by MPS, which gives each pod a part that the labels do not state")
    size, why = _device_size(labels, name)
    if size and (sharing & {"time-slicing", "time-sharing"} or (name or "").endswith("-SHARED")):
        why += "; time-sliced, so pods share this memory"
    return Card(name, resource, size, why)


def _device_size(labels: Labels, name: str | None) -> tuple[int | None, str]:
    # A slice carries its parent's name, and at times its parent's memory, so profiles are read first.
    for text in (name, labels.get(f"{_GKE}gpu-partition-size")):
        if text and (profile := _MIG_PROFILE.search(text)):
            return int(profile[1]), f"MIG profile {profile[0].removeprefix('-MIG-')}"
    if name and (profile := _VGPU_PROFILE.search(name)):
        return int(profile[1]), f"vGPU profile {profile[0][1:].removesuffix('-SHARED')}"
    for key in _MEMORIES:
        if mib := _mebibytes(labels.get(key, "")):
            return nominal(mib), f"{key} is {labels[key]}"
    if labels.get("nvidia.com/vgpu.present") == "true":
        return None, "a vGPU, and no label gives its share of the card"
    return _named_size(labels)


def _amd_size(labels: Labels) -> tuple[int | None, str]:
    # The older labeller puts the size in the key. Its G means GiB.
    sizes = {int(match[1]) for pair in labels.items() if (match := _AMD_VRAM.fullmatch("=".join(pair)))}
    if len(sizes) > 1:
        return None, f"cards of {', '.join(map(str, sorted(sizes)))} GiB under one resource name: no one size"
    if sizes and (size := sizes.pop()):
        return nominal(size * 1024), f"amd.com/gpu.vram is {size}G"
    return _named_size(labels)


def _named_size(labels: Labels) -> tuple[int | None, str]:
    for key in _NAMES:
        if gib := from_name(labels.get(key, "")):
            return gib, f"no memory label; known from the name {labels[key]}"
    return None, "no label gives its memory, and its name does not settle it"


def _mebibytes(text: str) -> float | None:
    if not (match := _MEMORY.fullmatch(text)):
        return None
    number = int(match[1])
    unit = match[2] or ""
    if unit.startswith("G"):
        return number * 1024
    return number / 2**20 if not unit and number >= _BYTES_FROM else number
