"""What a platform service imports to act as its end users, and never as itself."""

from platformkit.gateway.directory import NamespaceAccess, TenantAccess
from platformkit.gateway.failures import Failure
from platformkit.gateway.gateway import Gateway
from platformkit.gateway.session import Page, Session
from platformkit.gateway.streams import Event

__all__ = ["Event", "Failure", "Gateway", "NamespaceAccess", "Page", "Session", "TenantAccess"]
