"""Who refused a write, read from the API server's own wording."""

import re

from platformkit.client import AlreadyExists, ApiError
from platformkit.model.kinds import POLICIES, QUOTAS
from tenancy.api import names
from tenancy.guards import GUARDS

VALIDATION = "the API server's validation"
_OUR_POLICIES = {guard.policy_name for guard in GUARDS}
_POLICY = re.compile(r"ValidatingAdmissionPolicy '([^']+)' (?:with binding '[^']+' )?denied request")
_WEBHOOK = re.compile(r'admission webhook "([^"]+)" denied the request')
_QUOTA = re.compile(r"is forbidden: (?:exceeded|failed) quota: ([^,:]+)")
_PLUGIN = re.compile(r'\S+ "[^"]*" is forbidden: (.*)', re.DOTALL)
# Pod Security is ours to set, RBAC is no admission rule, and the rest pass by themselves.
_NO_RULE = re.compile(
    r'violates PodSecurity|User ".*" cannot |user ".*" .*is attempting to grant|unable to create new content'
    r"|error looking up service account|status unknown for quota|not yet ready to handle request",
    re.DOTALL,
)


def cluster_rule(error: ApiError | None) -> str | None:
    """The name of the rule that refused, if it is the cluster's own and none of ours. None for any other error."""
    if error is None:
        return None
    if found := _WEBHOOK.match(error.message):
        return f"the admission webhook {found[1]}"
    if found := _POLICY.search(error.message):
        return None if found[1] in _OUR_POLICIES else f"{POLICIES.kind}/{found[1]}"
    if found := _QUOTA.search(error.message):
        ours = found[1] == names.OBJECT_NAME or found[1].startswith(names.gpu_class(""))
        return None if ours else f"{QUOTAS.kind}/{found[1]}"
    if error.status == 403 and (found := _PLUGIN.match(error.message)) and not _NO_RULE.match(found[1]):
        return "an admission plugin"
    return VALIDATION if error.status == 422 and error.causes else None


def is_by_policy(error: ApiError) -> bool:
    return bool(_POLICY.search(error.message))


def passed_guards(error: ApiError | None) -> bool:
    """Quotas are asked after every guard, and storage after that. So a tenant that is full can still be checked."""
    return (
        error is None
        or isinstance(error, AlreadyExists)
        or (error.status == 403 and bool(_QUOTA.search(error.message)))
    )
