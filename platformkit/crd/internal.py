"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from platformkit.crd.comparison import refuse_unconverted, stored_version
from platformkit.crd.loading import load_kinds
from platformkit.crd.manifests import TENANT_COUNT
from platformkit.crd.unions import FREE_FORM

__all__ = ["FREE_FORM", "TENANT_COUNT", "load_kinds", "refuse_unconverted", "stored_version"]
