"""A card's nominal memory: from the figure that its driver reports, or failing that from its name."""

import bisect
import re

# The sizes that cards are sold in, in GiB.
_SOLD = (
    *(1, 2, 3, 4, 5, 6, 8, 10, 11, 12, 16, 20, 24, 28, 32, 40, 48, 64, 72, 80, 94, 96),
    *(128, 141, 144, 180, 192, 252, 256, 288, 432),
)
# ECC and the driver keep up to a tenth of the memory for themselves.
_USABLE = 0.9

# Only models that come in one size. The first that fits a name counts.
_BY_MODEL = {
    "k80": 12,  # a board of 24 holds two devices
    "m60": 8,
    "p4": 8,
    "p40": 24,
    "t4": 16,
    "t4g": 16,
    "a2": 16,
    "a10": 24,
    "a10g": 24,
    "a16": 16,
    "a30": 24,
    "a40": 48,
    "l4": 24,
    "l2": 24,
    "l20": 48,
    "l40": 48,
    "l40s": 48,
    "h100-pcie": 80,
    "h100-nvl": 94,
    "h200": 141,
    "h20-3e": 141,
    "h20": 96,
    "h800-pcie": 80,
    "h800-nvl": 94,
    "gb10": 128,
    "b200": 180,
    "gb200": 192,
    "b300": 288,
    "gb300-ws": 252,
    "gb300": 288,
    "rtx-pro-6000": 96,
    "rtx-pro-server-6000": 96,
    "rtx-pro-4000": 24,
    "rtx-pro-4500": 32,
    "rtx-2000-ada": 16,
    "rtx-4000-ada": 20,
    "rtx-4000-sff-ada": 20,
    "rtx-4500-ada": 24,
    "rtx-5000-ada": 32,
    "rtx-6000-ada": 48,
    "rtx-3090": 24,
    "rtx-4080": 16,
    "rtx-4090": 24,
    "rtx-5080": 16,
    "rtx-5090": 32,
    "rtx-a4000": 16,
    "rtx-a4500": 20,
    "rtx-a5000": 24,
    "rtx-a5500": 24,
    "rtx-a6000": 48,
    "mi100": 32,
    "mi210": 64,
    "mi300a": 128,
    "mi300x": 192,
    "mi325x": 256,
    "mi350p": 144,
    "mi350x": 288,
    "mi355x": 288,
    "mi455x": 432,
}
# GKE sells each of its accelerator types in one size, though the model comes in several.
_BY_GKE_TYPE = {"nvidia-tesla-a100": 40, "nvidia-tesla-v100": 16, "nvidia-tesla-p100": 16}
# These borrow a desktop card's name and have less memory.
_CUT_DOWN = re.compile(r"-(laptop|mobile|max-q|d)-")


def nominal(mib: float) -> int:
    """The size on the box, in GiB: 23028 MiB is 24."""
    gib = mib / 1024
    return next((size for size in _SOLD if size * _USABLE <= gib <= size), int(gib + 0.5))


def least_bytes(gib: int) -> int:
    """The least memory that `nominal` takes for this size or a larger one."""
    return bisect.bisect_left(range((min(gib, 2**20) + 1) * 2**30), gib, key=lambda size: nominal(size / 2**20))


def from_name(name: str) -> int | None:
    """The size in GiB that a model's name states or implies, if it can be only one."""
    words = f"-{re.sub(r'[^a-z0-9]+', '-', name.lower())}-"
    if stated := re.search(r"-([0-9]{1,4})gb-", words):
        return int(stated[1])
    if name in _BY_GKE_TYPE:
        return _BY_GKE_TYPE[name]
    if _CUT_DOWN.search(words):
        return None
    return next((size for model, size in _BY_MODEL.items() if f"-{model}-" in words), None)
