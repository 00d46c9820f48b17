"""A real Kubernetes control plane on loopback, with no Docker: etcd, API server, controllers and scheduler.

It can also have a node that runs pods.
"""

from platformkit.sandbox.extra import SandboxError
from platformkit.sandbox.sandbox import Sandbox

__all__ = ["Sandbox", "SandboxError"]
