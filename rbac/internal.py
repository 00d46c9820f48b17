"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from rbac import roles
from rbac.access import READS, allows, spell_out
from rbac.distributions import StockGrants
from rbac.roles import ROLES, cluster_role_name
from rbac.subjects import MAX_LENGTH

__all__ = ["MAX_LENGTH", "READS", "ROLES", "StockGrants", "allows", "cluster_role_name", "roles", "spell_out"]
