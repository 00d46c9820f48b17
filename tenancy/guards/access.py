"""Guards on what is the platform's, and on who may get in.

They exempt a keeper: a caller who may change any namespace, and so could take the tenant label off anyway.
"""

from tenancy.api.names import (
    DELETE_MARK,
    GROUP,
    MANAGED_LABEL,
    MAX_NAME,
    OBJECT_NAME,
    SEPARATOR,
    STATE_LABEL,
    TENANT_LABEL,
)
from tenancy.guards.policy import Guard, Rule, changed, labelled, may, on, own, setting, settings
from tenancy.planning.membership import HASHED, LONGEST_NAME, NAME_PREFIX

_WRITES = ("CREATE", "UPDATE", "DELETE")
_RBAC = "rbac.authorization.k8s.io"
_FINALIZES = may("update", "namespaces/finalize")
_KEEPS = f"variables.keeper || (request.operation == 'DELETE' && {_FINALIZES})"
_OUR_CRDS = [
    "tenants.platformkit.io",
    "subnamespaces.platformkit.io",
    "platforms.platformkit.io",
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
            f"!(variables.reserved || request.resource.group == '') || {_KEEPS}",
            f"quotas, LimitRanges and the names {OBJECT_NAME} and {OBJECT_NAME}-* belong to the platform; "
            "use another name, or ask an admin to change the Tenant",
        ),
        # For keepers too: a controller that names its children after a tenant's object would take the fence over.
        Rule(
            f"""!variables.reserved || request.operation == 'DELETE' || !{changed("metadata.ownerReferences")}
            || !has(variables.new.metadata.ownerReferences)""",
            "a fence object cannot have an owner, as it would be deleted with it; use another name",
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
            _KEEPS,
            f"objects labelled {MANAGED_LABEL} belong to the platform; make one of your own, without that label",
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
            f"""request.operation == 'DELETE' || !({changed("metadata.labels")} || {changed("metadata.annotations")}
            || {changed("metadata.ownerReferences")}) || variables.keeper""",
            "the labels, annotations and owners of a tenant's namespace belong to the platform; "
            "ask an admin to change the Tenant",
        ),
        Rule(
            f"request.operation != 'DELETE' || {may('delete', 'namespaces')}",
            "only the platform deletes a tenant's namespace; run platformkit namespace delete, or ask an admin",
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
            "variables.node || variables.everywhere",
            "this namespace is read-only until an admin resumes or restores its tenant",
            f"': it is ' + namespaceObject.metadata.labels['{STATE_LABEL}']",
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


BINDINGS = Guard(
    "bindings",
    "rights",
    "Bindings for `system:` users and groups, and for service accounts outside the tenant and the trusted namespaces",
    [on(_RBAC, "rolebindings")],
    [
        Rule(
            "size(variables.strangers) == 0 || variables.keeper",
            "a binding may name people, their groups and this tenant's own service accounts",
            "'; take out ' + variables.strangers[0]",
        ),
        # A removed member may still hold a token of the tenant's, or have left a workload running.
        Rule(
            """size(variables.removed) == 0 || !variables.untrusted || size(variables.returning) == 0
            || variables.keeper""",
            "an admin removed or demoted this member, and only a person who remains an owner can bind them again",
            "'; take out ' + variables.returning[0]",
            liftable=False,
        ),
        Rule(
            "!variables.creating || size(variables.new.metadata.name) <= 253",
            "the name of a binding has at most 253 characters, so that it can always be deleted",
            liftable=False,
        ),
    ],
    {
        "trusted": settings("trusted-namespaces"),
        "before": "variables.creating ? [] : variables.old.?subjects.orValue([])",
        # A service account can also be spelt as a user, and a namespace's accounts as a group.
        "added": """variables.new.?subjects.orValue([]).filter(s, !(s in variables.before)).map(s,
            s.kind != 'ServiceAccount' ? s.name : 'system:serviceaccount:'
            + (s.?namespace.orValue('') == '' ? request.namespace : s.namespace) + ':' + s.name)""",
        "removed": f"""{setting("removed-members")}.split('\\n').filter(line, line != '')
            .map(line, line.substring(line.indexOf('=') + 1).split('{HASHED}')[0])""",
        "untrusted": f"""request.userInfo.username.startsWith('system:serviceaccount:')
            || {_is_removed("request.userInfo.username")}
            || request.userInfo.?groups.orValue([]).exists(name, {_is_removed("('group:' + name)")})""",
        "returning": f"""variables.added.filter(name, {_is_removed("name")} || {_is_removed("('group:' + name)")})""",
        "strangers": f"""variables.added.filter(name, name.startsWith('system:')
            && !(name.matches('^system:serviceaccounts?:') && [name.split(':')[2]].all(home,
            {own("home")} || home in variables.trusted)))""",
    },
)

SUBNAMESPACES = Guard(
    "subnamespaces",
    None,
    f"A Subnamespace outside the home namespace, or one whose namespace's name would pass {MAX_NAME} characters",
    [on(GROUP, "subnamespaces", operations=["CREATE"])],
    [
        Rule(
            "request.namespace == variables.tenant",
            "subnamespaces do not nest; write this Subnamespace in the home namespace",
            "', ' + variables.tenant",
        ),
        Rule(
            "size(variables.new.metadata.name) <= variables.room",
            f"the name of its namespace, TENANT{SEPARATOR}NAME, would pass {MAX_NAME} characters",
            """(variables.room > 0 ? '; use a name of at most ' + string(variables.room)
            : '; the name of this tenant leaves no room, so ask an admin for a tenant with a shorter one')""",
        ),
    ],
    {"room": f"{MAX_NAME - len(SEPARATOR)} - size(variables.tenant)"},
)

CRDS = Guard(
    "crds",
    None,
    "Deleting one of platformkit's CRDs, by anyone, unless it is annotated for that",
    [on("apiextensions.k8s.io", "customresourcedefinitions", operations=["DELETE"], scope="Cluster")],
    [
        Rule(
            f"""!(variables.old.metadata.name in {_OUR_CRDS})
            || variables.old.metadata.?annotations[?'{DELETE_MARK}'].orValue('') == 'true'""",
            "deleting this CRD deletes every object of its kind; run platformkit uninstall, "
            f"or annotate the CRD with {DELETE_MARK}=true first",
        )
    ],
    namespaces={},
)
