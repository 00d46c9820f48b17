"""From vendors' node labels to the platform's own words: GPU tiers, and any label that an admin defines."""

from platformkit.nodes.settings import GpuSettings, LabelRule, LabelValue, Tier

__all__ = ["GpuSettings", "LabelRule", "LabelValue", "Tier"]
