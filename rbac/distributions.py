"""What a distribution grants out of the box. It is told by its rules: a stock name can be put on any binding.

EKS, GKE, AKS and k3s need no table. As far as public sources show, they give everyone only what Kubernetes does, and
on old clusters the use of a PodSecurityPolicy, which no longer exists.
"""

from collections.abc import Iterable, Sequence

from platformkit.model import Manifest
from rbac.access import Access, allows
from rbac.bindings import Binding
from rbac.subjects import Subject

_READ = "get list watch"
_AUTHENTICATED = Subject("Group", "system:authenticated")


def _rule(verbs: str, group: str, resources: str, names: str = "") -> Manifest:
    return {
        "verbs": verbs.split(),
        "apiGroups": [group],
        "resources": resources.split(),
        "resourceNames": names.split(),
    }


def _openshift(verbs: str, group: str, resources: str, names: str = "") -> Manifest:
    """OpenShift grants its older kinds in the core group too, where they once were."""
    return _rule(verbs, group, resources, names) | {"apiGroups": ["", f"{group}.openshift.io"]}


_URLS = "/ /.well-known /.well-known/* /healthz/ /oapi /oapi/* /osapi /osapi/ /version/*"
_SWAGGER_URLS = "/swagger-2.0.0.pb-v1 /swagger.json /swaggerapi /swaggerapi/*"
_CONSOLE = "clidownloads externalloglinks links notifications plugins quickstarts samples yamlsamples"

_OPENSHIFT_ANYONE = [
    {"verbs": ["get"], "nonResourceURLs": f"{_URLS} {_SWAGGER_URLS}".split()},
    _openshift("create", "authorization", "selfsubjectrulesreviews"),
    _openshift("create get", "build", "buildconfigs/webhooks"),
    _openshift("delete", "oauth", "oauthaccesstokens oauthauthorizetokens"),
    _rule("impersonate", "authentication.k8s.io", "userextras/scopes.authorization.openshift.io"),
]
# By the namespace of the binding.
_OPENSHIFT_AUTHENTICATED: dict[str | None, list[Manifest]] = {
    None: [
        _openshift("get list", "authorization", "clusterroles"),
        _openshift("create", "build", "builds/docker builds/jenkinspipeline builds/optimizeddocker builds/source"),
        _openshift("list", "project", "projectrequests"),
        _openshift("list watch", "project", "projects"),
        _openshift("get", "user", "users", "~"),
        _rule(_READ, "console.openshift.io", " ".join(f"console{kind}" for kind in _CONSOLE.split())),
        _rule(_READ, "helm.openshift.io", "helmchartrepositories"),
        _rule(_READ, "rbac.authorization.k8s.io", "clusterroles"),
        _rule("use", "security.openshift.io", "securitycontextconstraints", "restricted-v2 restricted-v3"),
        _rule(_READ, "snapshot.storage.k8s.io", "volumesnapshotclasses"),
        _rule("get list", "storage.k8s.io", "storageclasses"),
    ],
    "kube-system": [_rule(_READ, "", "configmaps", "extension-apiserver-authentication")],
    "openshift": [
        _openshift(_READ, "image", "imagestreamimages imagestreams imagestreamtags imagetags"),
        _openshift("get", "image", "imagestreams/layers"),
        _openshift(_READ, "template", "templates"),
        _rule("get", "", "configmaps"),
        _rule(_READ, "operators.coreos.com", "clusterserviceversions"),
    ],
    "openshift-config-managed": [
        _rule("get", "", "configmaps", "console-public openshift-network-features"),
        _rule(_READ, "", "configmaps", "oauth-serving-cert"),
    ],
}
# What the builder and deployer accounts of every namespace may write there, beyond a namespace's usual kinds.
_OPENSHIFT_ACCOUNTS = [
    _openshift("update", "build", "builds/details"),
    _openshift("create", "image", "imagestreams"),
    _openshift("update", "image", "imagestreams/layers"),
    _openshift("create update", "image", "imagestreamtags imagetags"),
    _rule("create", "", "events"),
]


class StockGrants:
    """Recognises a distribution's own grants among one cluster's bindings."""

    def __init__(self, bindings: Iterable[Binding]) -> None:
        # Some of OpenShift's rules name Kubernetes' own kinds. On another cluster, those are someone's own doing.
        self._openshift = any(
            _names_openshift(binding.grants()) for binding in bindings if _AUTHENTICATED in binding.subjects
        )

    def to_everyone(self, binding: Binding, subject: Subject, access: Access) -> bool:
        """Whether the distribution gives this to all who log in, or to anyone."""
        if not (self._openshift and subject.is_everyone):
            return False
        if binding.namespace is None and allows(_OPENSHIFT_ANYONE, access):
            return True
        return subject == _AUTHENTICATED and allows(_OPENSHIFT_AUTHENTICATED.get(binding.namespace, ()), access)

    def to_account(self, binding: Binding, subject: Subject, writes: Sequence[Access]) -> bool:
        """Whether the distribution gives all these writes to a service account in each namespace."""
        at_home = subject.account_namespace == binding.namespace
        return at_home and _names_openshift(writes) and all(allows(_OPENSHIFT_ACCOUNTS, access) for access in writes)


def _names_openshift(accesses: Iterable[Access]) -> bool:
    return any("openshift.io" in f"{access.group} {access.resource}" for access in accesses)
