"""What a service with the HTTP API needs for its own account, cluster-wide: no write, and no Secret."""

from platformkit.gateway.directory import RULES as DIRECTORY_RULES
from platformkit.model import Manifest, Pod
from platformkit.model.kinds import EVENTS
from platformkit.webservice import WebService
from tenancy import BudgetRequest, Membership, Subnamespace

_SHARED = (EVENTS, *(cls.resource_kind for cls in (Pod, WebService, Subnamespace, Membership, BudgetRequest)))
SERVE_RULES: list[Manifest] = [
    *DIRECTORY_RULES,
    *({"apiGroups": [kind.group], "resources": [kind.plural], "verbs": ["list", "watch"]} for kind in _SHARED),
]
