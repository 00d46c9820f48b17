"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from tenancy.planning.workloads import DAEMON_SETS
from tenancy.verification.network.plugins import NOT_ENFORCED, plugins_without_policies

__all__ = ["DAEMON_SETS", "NOT_ENFORCED", "plugins_without_policies"]
