import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from platformkit.nodes import GpuSettings, Tier, classify
from platformkit.nodes.sizes import least_bytes, nominal
from tests.nodes.cases import nvidia

TIERS = GpuSettings().tiers
GKE = "cloud.google.com/gke-accelerator"
KARPENTER = "karpenter.k8s.aws/instance-gpu-"
SLICES = {"nvidia.com/mig-1g.6gb.count": "2", "nvidia.com/mig-2g.12gb.count": "1"}


@pytest.mark.parametrize(
    ("labels", "gib", "tier"),
    [
        (nvidia("NVIDIA-GeForce-RTX-4070-Laptop-GPU", 8188), 8, "small"),
        (nvidia(memory=24576), 24, "large"),
        (nvidia(memory=32607), 32, "xlarge"),
        (nvidia("NVIDIA-GeForce-GTX-1080-Ti", 11178), 11, "small"),
        (nvidia("Tesla-K80", 11441), 12, "small"),
        (nvidia("NVIDIA-GB10"), 128, "2xlarge"),
        (nvidia("NVIDIA-A2", 15356), 16, "medium"),
        (nvidia("NVIDIA-RTX-4000-Ada-Generation", 20475), 20, "medium"),
        (nvidia("Tesla-P40", 22919), 24, "large"),
        (nvidia("NVIDIA-A40", 45634), 48, "xlarge"),
        (nvidia("NVIDIA-A800-SXM4-80GB", 81251), 80, "2xlarge"),
        (nvidia("NVIDIA-GH200-480GB", 97871), 96, "2xlarge"),
        (nvidia("NVIDIA-B200", 183359), 180, "2xlarge"),
        (nvidia(memory=16 * 2**30 - 2**29), 16, "medium"),
        (nvidia("NVIDIA-GB300"), 288, "2xlarge"),
        (nvidia("NVIDIA-GB300-WS"), 252, "2xlarge"),
        (nvidia("NVIDIA-B300-SXM6-AC"), 288, "2xlarge"),
        ({GKE: "nvidia-gb200"}, 192, "2xlarge"),
        ({GKE: "nvidia-rtx-pro-6000"}, 96, "2xlarge"),
        ({"amd.com/gpu.product-name": "AMD_Instinct_MI355X"}, 288, "2xlarge"),
        (nvidia(memory="24Gi"), 24, "large"),
        (nvidia("Tesla-V100-SXM2-32GB", "[N/A]"), 32, "xlarge"),
        (nvidia("NVIDIA-A100-80GB-PCIe-MIG-2g.20gb", 19968), 20, "medium"),
        (nvidia("NVIDIA-A30-MIG-1g.6gb-SHARED", replicas=4), 6, "small"),
        (nvidia("NVIDIA-A30", 24576, replicas=1) | SLICES, 24, "large"),
        (nvidia("NVIDIA-A30", 24576, replicas=0) | {"nvidia.com/mig-1g.6gb.count": "4"}, 6, "small"),
        (nvidia("NVIDIA-A10-8Q"), 8, "small"),
        (nvidia("GRID-A100D-2-20C"), 20, "medium"),
        (nvidia("Tesla-T4-SHARED", replicas=4, sharing_strategy="time-slicing"), 16, "medium"),
        ({"amd.com/gpu.vram": "48G"}, 48, "xlarge"),
        ({"beta.amd.com/gpu.vram.32G": "2", "beta.amd.com/gpu.vram": "32G"}, 32, "xlarge"),
        ({"amd.com/gpu.product-name": "AMD_Instinct_MI210"}, 64, "xlarge"),
        ({"amd.com/gpu.vram": "1G"} | nvidia(memory=16376), 16, "medium"),
        ({f"{KARPENTER}name": "l40s", f"{KARPENTER}memory": "45776"}, 48, "xlarge"),
        ({GKE: "nvidia-tesla-a100"}, 40, "xlarge"),
        ({GKE: "nvidia-h100-mega-80gb"}, 80, "2xlarge"),
        ({GKE: "nvidia-a100-80gb", "cloud.google.com/gke-gpu-partition-size": "2g.20gb"}, 20, "medium"),
    ],
)
def test_a_card_gets_its_nominal_size_and_that_sizes_tier(labels, gib, tier):
    gpu = classify(labels, TIERS)
    assert (gpu.vram_gib, gpu.tier) == (gib, tier)


@pytest.mark.parametrize(
    ("labels", "why"),
    [
        (nvidia(present="true"), "no label gives its memory"),
        (nvidia("NVIDIA-GeForce-RTX-4090-Laptop-GPU"), "no label gives its memory"),
        (nvidia(memory=0), "no label gives its memory"),
        ({f"{KARPENTER}name": "a100"}, "no label gives its memory"),
        (nvidia("NVIDIA-A30", 24576, replicas=0) | SLICES, "MIG slices of 6, 12 GiB"),
        (nvidia("NVIDIA-A100-PCIE-40GB", 40960, replicas=0), "no whole card"),
        (nvidia("NVIDIA-L4-SHARED", 23034, sharing_strategy="mps"), "MPS"),
        (nvidia("NVIDIA-A40") | {"nvidia.com/vgpu.present": "true"}, "vGPU"),
        ({"beta.amd.com/gpu.vram.8G": "1", "beta.amd.com/gpu.vram.24G": "1"}, "8, 24 GiB"),
    ],
)
def test_labels_that_cannot_tell_give_no_tier_and_say_why(labels, why):
    gpu = classify(labels, TIERS)
    assert (gpu.vram_gib, gpu.tier) == (None, None)
    assert why in gpu.why


@pytest.mark.parametrize(
    "labels",
    [
        {"kubernetes.io/os": "linux"},
        nvidia("Tesla-T4", 15360, present="false"),
        nvidia("Tesla-T4", 15360, count=0),
        {"nvidia.com/gpu.deploy.driver": "true", GKE: ""},
    ],
)
def test_a_node_with_no_card_has_no_gpu(labels):
    assert classify(labels, TIERS) is None


def test_a_card_prefers_tiers_that_count_its_vendors_resource():
    amd = {"amd.com/gpu.vram": "64G"}
    tiers = [*TIERS, Tier(name="radeon", min_gib=16, resource="amd.com/gpu")]
    assert classify(amd, tiers).tier == "radeon"
    assert classify(nvidia(memory=16384), tiers).tier == "medium"
    assert "need a tier with resource amd.com/gpu" in classify(amd, TIERS).why


def test_a_card_below_every_tier_keeps_its_size():
    gpu = classify(nvidia(memory=4096), [Tier(name="big", min_gib=24)])
    assert (gpu.vram_gib, gpu.tier) == (4, None)


def test_a_repeated_tier_is_refused():
    with pytest.raises(ValidationError, match="big is listed twice"):
        GpuSettings(tiers=[Tier(name="big", min_gib=24), Tier(name="big", min_gib=48)])


@given(st.integers(1024, 400_000), st.integers(0, 8192))
def test_more_memory_is_never_a_smaller_size_and_no_size_is_far_off(mib, more):
    assert nominal(mib) <= nominal(mib + more)
    assert mib / 1024 - 0.5 <= nominal(mib) <= max(mib / 1024 / 0.9, mib / 1024 + 0.5)


@given(st.integers(1, 500))
def test_a_device_class_starts_at_the_byte_at_which_a_node_label_would(gib):
    assert nominal((least_bytes(gib) - 1) / 2**20) < gib <= nominal(least_bytes(gib) / 2**20)
