"""The RBAC rules that a server needs, and no more."""

from platformkit.model import ConfigMap, Kind, Manifest, Secret, Service
from platformkit.runtime.manager.permissions import Rules
from platformkit.serving.aggregation.frontproxy import ACCESS_REVIEWS, SETTINGS_NAME, SETTINGS_NAMESPACE
from platformkit.serving.registrar import Registrar
from platformkit.serving.registration import MUTATING

# A create by server-side apply carries the object's name, so resourceNames can limit it too.
_APPLY = ("get", "create", "patch")


def rules_for(registrar: Registrar, *, keeps_secret: bool) -> Rules:
    address = registrar.address
    delete_if_external = ["delete"] if registrar.host else []
    used = {webhook.mutating for webhook in registrar.webhooks}
    cluster = [
        _rule(kind, name, *(_APPLY if (kind is MUTATING) in used else ["get"]), "delete")
        for kind, name in registrar.configurations
    ]
    cluster += [_rule(kind, name, *_APPLY) for kind, name in registrar.crds]
    cluster += [_rule(kind, name, *_APPLY, *delete_if_external) for kind, name in registrar.api_services]
    local = [_rule(Service.resource_kind, address.name, *(_APPLY if registrar.host else ["get"]))]
    if keeps_secret:
        secrets = Secret.resource_kind
        local += [_rule(secrets, address.secret, "get", "update"), _rule(secrets, None, "create")]
    rules: Rules = {None: cluster, address.namespace: local}
    if registrar.apis:
        cluster.append(_rule(ACCESS_REVIEWS, None, "create"))
        rules.setdefault(SETTINGS_NAMESPACE, []).append(_rule(ConfigMap.resource_kind, SETTINGS_NAME, "get"))
    return rules


def _rule(kind: Kind, name: str | None, *verbs: str) -> Manifest:
    named = {"resourceNames": [name]} if name else {}
    return {"apiGroups": [kind.group], "resources": [kind.plural], "verbs": list(verbs), **named}
