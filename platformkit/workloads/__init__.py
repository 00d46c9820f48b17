"""For the controller of a kind that tenants write: whose namespace it is, where pods go, and why they are not ready."""

from platformkit.workloads.gpus import CLAIM_TEMPLATES, GpuRequest
from platformkit.workloads.site import Placement, Site
from platformkit.workloads.tenant_api import TenantApi
from tenancy.views.workloads import Obstacle

__all__ = ["CLAIM_TEMPLATES", "GpuRequest", "Obstacle", "Placement", "Site", "TenantApi"]
