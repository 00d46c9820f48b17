"""Tenants: describe them, provision them, and prove them isolated.

`__init__.pyi` lists the public names. Each loads on first use, so that
a command that reads one tenant does not pay for the guards and the proof.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
