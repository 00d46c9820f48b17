"""What a controller's author needs. Tenants are in `tenancy`, roles and access reviews in `rbac`.

`__init__.pyi` lists the public names. Each loads on first use, so that
`--help` and the pytest plugin do not pay for pydantic and aiohttp.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
