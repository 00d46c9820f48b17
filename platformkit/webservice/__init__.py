"""WebService, the built-in platform API: a few fields in, a running service out, and ways out when they are too few."""

from platformkit.webservice.api import WebService
from platformkit.webservice.ejection import eject
from platformkit.webservice.usage import HatchReport, HatchUse, hatches

__all__ = ["HatchReport", "HatchUse", "WebService", "eject", "hatches"]
