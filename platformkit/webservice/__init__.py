"""WebService, the built-in platform API: it runs an HTTP service from a few fields."""

from platformkit.webservice.api import WebService
from platformkit.webservice.ejection import eject
from platformkit.webservice.usage import HatchReport, HatchUse, hatches

__all__ = ["HatchReport", "HatchUse", "WebService", "eject", "hatches"]
