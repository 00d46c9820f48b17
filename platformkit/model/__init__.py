"""Resources, metadata, quantities, conditions and names: pure data, with no network.

`__init__.pyi` lists the public names. Each loads on first use, as Kubernetes' own kinds are a great many classes.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
