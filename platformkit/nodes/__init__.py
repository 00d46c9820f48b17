"""From vendors' node labels to the platform's own words: GPU tiers, and any label that an admin defines."""

from platformkit.nodes.settings import GpuSettings, LabelRule, LabelValue, Tier
from platformkit.nodes.tiers import Gpu, classify

__all__ = ["Gpu", "GpuSettings", "LabelRule", "LabelValue", "Tier", "classify"]
