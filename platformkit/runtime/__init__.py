"""Controllers: caches, queues, children, finalizers, status, and the manager that runs them."""

from platformkit.runtime.cache import Cache, Key

__all__ = ["Cache", "Key"]
