"""The least RBAC that a manager needs: as data, as manifests, and checked against the cluster."""

import asyncio
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from platformkit.client import Client
from platformkit.client.codec import kind_of
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import CRDS, EVENTS, LEASES
from platformkit.runtime.controller import Controller
from platformkit.runtime.owned import by_kind

Rules = dict[str | None, list[Manifest]]
"""PolicyRules by namespace. None is the whole cluster."""
Declared = Sequence[Manifest] | Mapping[str | None, Sequence[Manifest]]
"""PolicyRules for the whole cluster, or by namespace."""

_RBAC = "rbac.authorization.k8s.io"
_REVIEWS_AT_ONCE = 16


def needed(
    controllers: Iterable[Controller[Any]],
    extra: Iterable[Declared],
    namespaces: Sequence[str],
    lease: tuple[str, str] | None,
) -> Rules:
    verbs: dict[tuple[str | None, str, str], set[str]] = {}

    def need(kind: Kind, *wanted: str, subresource: str = "", within: Sequence[str] = namespaces) -> None:
        for scope in within if within and kind.namespaced else [None]:
            verbs.setdefault((scope, kind.group, kind.plural + subresource), set()).update(wanted)

    for controller in controllers:
        kind = kind_of(controller.kind)
        need(kind, "list", "watch")
        reads_live = controller.cache_bytes is not None or (
            controller.finalize and (controller.labels or controller.transform)
        )
        if controller.status or controller.gone or reads_live:
            need(kind, "get")
        if controller.status:
            need(kind, "patch", subresource="/status")
        if controller.finalize:
            need(kind, "patch")
        if controller.owns:  # for blockOwnerDeletion, under OwnerReferencesPermissionEnforcement
            need(kind, "update", subresource="/finalizers")
        # The events of a cluster-scoped object are kept in `default`.
        need(EVENTS, "create", "patch", within=namespaces if kind.namespaced else ["default"])
        for child, owned in by_kind(controller.owns).items():
            need(child, "get", "list", "watch", "create", "patch")
            if owned.recreate or owned.is_pruned:
                need(child, "delete")
        for watch in controller.watches:
            need(kind_of(watch.kind), "list", "watch", within=[watch.namespace] if watch.namespace else namespaces)
        if any(w.optional for w in controller.watches) or any(o.optional for o in by_kind(controller.owns).values()):
            need(CRDS, "list", "watch")
    rules: Rules = {}
    for (scope, group, resource), wanted in verbs.items():
        if left := wanted - (verbs.get((None, group, resource), set()) if scope else set()):
            rules.setdefault(scope, []).append({"apiGroups": [group], "resources": [resource], "verbs": sorted(left)})
    for declared in extra:
        for scope, granted in declared.items() if isinstance(declared, Mapping) else [(None, declared)]:
            if granted:
                rules.setdefault(scope, []).extend(granted)
    if lease:
        leases = {"apiGroups": [LEASES.group], "resources": [LEASES.plural]}
        # RBAC cannot limit a create to a name.
        rules.setdefault(lease[0], []).extend(
            [leases | {"verbs": ["create"]}, leases | {"resourceNames": [lease[1]], "verbs": ["get", "patch"]}]
        )
    return rules


def manifests(name: str, rules: Rules, namespace: str, account: str) -> list[Manifest]:
    """A ServiceAccount, and a role and a binding for each scope."""
    made: list[Manifest] = [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account, "namespace": namespace}}
    ]
    for scope, granted in rules.items():
        kind = "Role" if scope else "ClusterRole"
        # The prefix keeps a manager called `admin` or `view` from overwriting Kubernetes' own role.
        metadata = {"name": f"controller:{name}"} | ({"namespace": scope} if scope else {})
        made += [
            {"apiVersion": f"{_RBAC}/v1", "kind": kind, "metadata": metadata, "rules": granted},
            {
                "apiVersion": f"{_RBAC}/v1",
                "kind": f"{kind}Binding",
                "metadata": dict(metadata),
                "roleRef": {"apiGroup": _RBAC, "kind": kind, "name": metadata["name"]},
                "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
            },
        ]
    return made


async def missing(client: Client, rules: Mapping[str | None, Sequence[Manifest]]) -> list[str]:
    """What the rules grant and the client may not do, such as `create configmaps in namespace web`."""
    limit = asyncio.Semaphore(_REVIEWS_AT_ONCE)

    async def refused(scope: str | None, group: str, resource: str, verb: str, name: str) -> str | None:
        plural, slash, subresource = resource.partition("/")
        if subresource == "finalizers":  # few clusters ask for it, and children are made without it
            return None
        async with limit:
            if await client.may(verb, Kind(f"{group}/*", "", plural), name, namespace=scope, subresource=subresource):
                return None
        what = f"{plural}{'.' + group if group else ''}{slash}{subresource}{' ' + name if name else ''}"
        return f"{verb} {what} {f'in namespace {scope}' if scope else 'cluster-wide'}"

    if not await refused(None, "*", "*", "*", ""):
        return []
    questions = [
        refused(scope, *question)
        for scope, granted in rules.items()
        for rule in granted
        for question in itertools.product(
            rule.get("apiGroups", ()), rule.get("resources", ()), rule["verbs"], rule.get("resourceNames") or [""]
        )
    ]
    return [answer for answer in await asyncio.gather(*questions) if answer]
