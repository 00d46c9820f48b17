"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from tenancy import guards
from tenancy.api import names
from tenancy.api.budget import Amounts, excess, total
from tenancy.api.budget_request import BudgetRequestSpec
from tenancy.api.membership import MembershipSpec
from tenancy.api.names import SYSTEM_NAMESPACE, TENANT_LABEL
from tenancy.api.platform import PROFILES
from tenancy.api.subnamespace import SubnamespaceSpec
from tenancy.api.tenant import Granted, TenantSpec, Totals, Used
from tenancy.guards import samples
from tenancy.guards.traffic import EGRESS
from tenancy.operations.backup import back_up, read_backup
from tenancy.operations.budget_requests import find_budget_request
from tenancy.operations.files import read_files
from tenancy.operations.hand_over import hand_over
from tenancy.operations.namespace_contents import count_contents
from tenancy.operations.nodes import plan_nodes, plan_nodes_in_files, relabel
from tenancy.operations.overview import state_of
from tenancy.operations.provisioning import refresh_others
from tenancy.operations.restoring import Restore
from tenancy.operations.selfservice import find_namespace, mark_for_deletion, request_namespace, require_ahead
from tenancy.operations.tenant_check import check_tenant, takeovers
from tenancy.operations.tenant_deletion import contents
from tenancy.operations.uninstallation import bindings_that_would_end
from tenancy.operations.verify_record import record_verify
from tenancy.planning.diff import shown
from tenancy.planning.lifetimes import time_of
from tenancy.planning.network_policies import EXPOSED_LABEL
from tenancy.planning.observed import ObservedTenant, group_by_tenant
from tenancy.planning.overdue import overdue
from tenancy.planning.own_pools import held_to, on_pools
from tenancy.planning.ownership import tenant_of
from tenancy.planning.settings import NAMESPACE_HOURS, STANDARD, allowances, in_namespace, lifted_guards
from tenancy.reconcile import gitops, guard_readiness
from tenancy.reconcile.installation import (
    comes_from_git,
    ensure_installed,
    first_platform,
    for_git,
    installation,
    installed,
    is_installed_object,
)
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import stored_platform
from tenancy.reconcile.summary import read_settings

__all__ = [
    "EGRESS",
    "EXPOSED_LABEL",
    "NAMESPACE_HOURS",
    "PROFILES",
    "STANDARD",
    "SYSTEM_NAMESPACE",
    "TENANT_LABEL",
    "Amounts",
    "BudgetRequestSpec",
    "Granted",
    "MembershipSpec",
    "ObservedTenant",
    "Restore",
    "SubnamespaceSpec",
    "TenantSpec",
    "Totals",
    "Used",
    "allowances",
    "back_up",
    "bindings_that_would_end",
    "check_tenant",
    "comes_from_git",
    "contents",
    "count_contents",
    "ensure_installed",
    "excess",
    "find_budget_request",
    "find_namespace",
    "first_platform",
    "for_git",
    "gitops",
    "group_by_tenant",
    "guard_readiness",
    "guards",
    "hand_over",
    "held_to",
    "in_namespace",
    "installation",
    "installed",
    "is_installed_object",
    "lifted_guards",
    "mark_for_deletion",
    "names",
    "observe",
    "on_pools",
    "overdue",
    "plan_nodes",
    "plan_nodes_in_files",
    "read_backup",
    "read_files",
    "read_settings",
    "record_verify",
    "refresh_others",
    "relabel",
    "request_namespace",
    "require_ahead",
    "samples",
    "shown",
    "state_of",
    "stored_platform",
    "takeovers",
    "tenant_of",
    "time_of",
    "total",
]
