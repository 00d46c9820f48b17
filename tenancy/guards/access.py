"""Guards on what is the platform's, and on who may get in.

They exempt an admin: a caller who may change any namespace, and so could take the tenant label off anyway.
"""

from tenancy.api.names import (
    DELETE_MARK,
    GROUP,
    MANAGED_LABEL,
    OBJECT_NAME,
    RELEASING_LABEL,
    STATE_LABEL,
    TENANT_LABEL,
)
from tenancy.guards.policy import Guard, Rule, changed, labelled, may, on, own, setting, settings
from tenancy.planning.membership import HASHED, LONGEST_NAME, NAME_PREFIX

_WRITES = ("CREATE", "UPDATE", "DELETE")
_RBAC = "rbac.authorization.k8s.io"
_EVERYONE = ["system:authenticated", "system:unauthenticated", "system:serviceaccounts", "system:anonymous"]
_FINALIZES = may("update", "namespaces/finalize")
_KEEPS = f"variables.isAdmin || (request.operation == 'DELETE' && {_FINALIZES})"
_OUR_CRDS = [
    "tenants.platformkit.io",
    "subnamespaces.platformkit.io",
    "platforms.platformkit.io",
    "memberships.platformkit.io",
    "budgetrequests.platformkit.io",
    "webservices.platform.labhub.io",
]

FENCE_OBJECTS = Guard(
    "fence",
    "fence",
    "Writes to quotas and LimitRanges, and to NetworkPolicies and bindings with the platform's names",
    [
        on("", "resourcequotas", "limitranges", operations=_WRITES),
        on("networking.k8s.io", "networkpolicies", operations=_WRITES),
        on(_RBAC, "rolebindings", operations=_WRITES),
    ],
    [
        Rule(
            "reserved-name",
            f"!variables.reserved || {_KEEPS}",
            f"the names {OBJECT_NAME} and {OBJECT_NAME}-* belong to the platform; "
            "use another name, or ask an admin to change the Tenant",
            audited=False,
        ),
        Rule(
            "quota",
            f"request.resource.group != '' || {_KEEPS}",
            "quotas and LimitRanges belong to the platform; ask an admin to change the Tenant",
        ),
        # For admins too: a controller that names its children after a tenant's object would take the fence over.
        Rule(
            "owner",
            f"""!variables.reserved || request.operation == 'DELETE' || !{changed("metadata.ownerReferences")}
            || variables.new.metadata.?ownerReferences.orValue([]).all(owner, variables.resource == 'rolebindings'
            && owner.kind == 'Tenant' && owner.apiVersion.startsWith('{GROUP}/'))""",
            "a fence object cannot have an owner, as it would be deleted with it; use another name",
            audited=False,
        ),
    ],
    {
        # The request of a deletecollection has no name.
        "name": "(request.operation == 'DELETE' ? variables.old : variables.new).metadata.name",
        "reserved": f"variables.name == '{OBJECT_NAME}' || variables.name.startsWith('{OBJECT_NAME}-')",
    },
)

MANAGED = Guard(
    "managed",
    "fence",
    "Writes to any object that the platform manages, such as a copied Secret, and its label on any other",
    [on("*", "*", operations=_WRITES)],
    [
        Rule(
            "label",
            _KEEPS,
            f"objects labelled {MANAGED_LABEL} belong to the platform; make one of your own, without that label",
            audited=False,
        )
    ],
    objects=labelled(MANAGED_LABEL),
)

NAMESPACES = Guard(
    "namespaces",
    None,
    "Making, relabelling or deleting a tenant's namespace with a right that is not cluster-wide",
    [on("", "namespaces", "namespaces/status", "namespaces/finalize", operations=_WRITES, scope="Cluster")],
    [
        Rule(
            "metadata",
            f"""request.operation == 'DELETE' || !({changed("metadata.labels")} || {changed("metadata.annotations")}
            || {changed("metadata.ownerReferences")}) || variables.isAdmin""",
            "the labels, annotations and owners of a tenant's namespace belong to the platform; "
            "ask an admin to change the Tenant",
            audited=False,
        ),
        Rule(
            "delete",
            f"request.operation != 'DELETE' || {may('delete', 'namespaces')}",
            "only the platform deletes a tenant's namespace; run platformkit namespace delete, or ask an admin",
            audited=False,
        ),
    ],
    # A namespace selector would see only the new labels, and miss the request that takes ours off.
    namespaces={},
    objects=labelled(TENANT_LABEL),
)


def _everywhere(*verbs: str) -> str:
    return " || ".join(
        f"""authorizer.group(request.resource.group).resource(request.resource.resource)
        .subresource(request.?subResource.orValue('')).check('{verb}').allowed()"""
        for verb in verbs
    )


SUSPENSION = Guard(
    "suspension",
    None,
    "Any write, exec or port-forward in a suspended or abandoned namespace, through whatever binding in it",
    [on("*", "*/*", operations=["*"])],
    [
        Rule(
            "read-only",
            "variables.node || variables.everywhere",
            "this namespace is read-only until an admin resumes or restores its tenant",
            f"': it is ' + namespaceObject.metadata.labels['{STATE_LABEL}']",
            audited=False,
        )
    ],
    {
        # A tenant's rights all come from bindings in the namespace; a controller's hold across the cluster.
        "everywhere": f"""request.operation == 'UPDATE' ? {_everywhere("update", "patch")}
            : request.operation == 'DELETE' ? {_everywhere("delete", "deletecollection")} : {_everywhere("create")}"""
    },
    namespaces={"matchExpressions": [{"key": STATE_LABEL, "operator": "In", "values": ["abandoned", "suspended"]}]},
)


def _is_removed(name: str) -> str:
    """CEL. It cannot hash, so a long name is matched by how it starts."""
    return f"(size(bytes({name})) > {LONGEST_NAME} ? {name}.substring(0, {NAME_PREFIX}) : {name}) in variables.removed"


SUBJECTS = {
    "trusted": settings("trusted-namespaces"),
    "removed": f"""{setting("removed-members")}.split('\\n').filter(line, line != '')
            .map(line, line.substring(line.indexOf('=') + 1).split('{HASHED}')[0])""",
    "untrusted": f"""variables.isAccount
            || {_is_removed("request.userInfo.username")}
            || request.userInfo.?groups.orValue([]).exists(name, {_is_removed("('group:' + name)")})""",
    "returning": f"""variables.added.filter(name, {_is_removed("name")} || {_is_removed("('group:' + name)")})""",
    "strangers": f"""variables.added.filter(name, name.startsWith('system:')
            && !(name.matches('^system:serviceaccounts?:') && [name.split(':')[2]].all(home,
            {own("home")} || home in variables.trusted)))""",
}
"""Variables that judge `added`: the names of the users and groups that a request lets in."""

BINDINGS = Guard(
    "bindings",
    "rights",
    "Bindings for `system:` users and groups, and for service accounts outside the tenant and the trusted namespaces",
    [on(_RBAC, "rolebindings")],
    [
        Rule(
            "stranger",
            "size(variables.strangers) == 0 || variables.isAdmin",
            "a binding may name people, their groups and this tenant's own service accounts",
            "'; take out ' + variables.strangers[0]",
        ),
        # In audit mode too: whoever is removed later would still be in.
        Rule(
            "everyone",
            f"!variables.added.exists(name, name in {_EVERYONE}) || variables.isAdmin",
            "a binding for everyone would let other tenants in, and no removal could end it; name people or groups",
            audited=False,
        ),
        # A removed member may still hold a token of the tenant's, or have left a workload running. And an admin's tool
        # may sync or restore a binding from before the removal.
        Rule(
            "removed-member",
            f"""size(variables.removed) == 0 || !variables.untrusted || size(variables.returning) == 0
            || (variables.isAdmin && (variables.new.metadata.name.startsWith('{OBJECT_NAME}-')
            || '{RELEASING_LABEL}' in namespaceObject.metadata.labels || !variables.isAccount))""",
            "an admin removed or demoted this member, and only a person who remains an owner can bind them again",
            "'; take out ' + variables.returning[0]",
            liftable=False,
            audited=False,
        ),
        Rule(
            "long-name",
            "!variables.creating || size(variables.new.metadata.name) <= 253",
            "the name of a binding has at most 253 characters, so that it can always be deleted",
            liftable=False,
            audited=False,
        ),
    ],
    {
        "before": "variables.creating ? [] : variables.old.?subjects.orValue([])",
        # A service account can also be spelt as a user, and a namespace's accounts as a group.
        "added": """variables.new.?subjects.orValue([]).filter(s, !(s in variables.before)).map(s,
            s.kind != 'ServiceAccount' ? s.name : 'system:serviceaccount:'
            + (s.?namespace.orValue('') == '' ? variables.namespaceName : s.namespace) + ':' + s.name)""",
        **SUBJECTS,
    },
)

CRDS = Guard(
    "crds",
    None,
    "Deleting one of platformkit's CRDs, by anyone, unless it is annotated for that",
    [on("apiextensions.k8s.io", "customresourcedefinitions", operations=["DELETE"], scope="Cluster")],
    [
        Rule(
            "delete",
            f"""!(variables.old.metadata.name in {_OUR_CRDS})
            || variables.old.metadata.?annotations[?'{DELETE_MARK}'].orValue('') == 'true'""",
            "deleting this CRD deletes every object of its kind; run platformkit uninstall, "
            f"or annotate the CRD with {DELETE_MARK}=true first",
            audited=False,
        )
    ],
    namespaces={},
)
