"""Guards on the hosts and backends that a tenant claims: by Ingresses, routes, listeners and certificates."""

from tenancy.api.names import NAME_PATTERN, SEPARATOR
from tenancy.guards import policy
from tenancy.guards.policy import Guard, Rule, changed, on, own, setting, settings

_GATEWAY_API = "gateway.networking.k8s.io"
OWN_HOSTS = {
    "domains": settings("domains"),
    "suffix": setting("host-suffix"),
    "base": "variables.suffix == '' ? '' : variables.suffix.substring(variables.suffix.indexOf('.'))",
}
"""Variables for a guard that judges hosts."""
_ADVICE = f"""'; ' + (size(variables.domains) == 0 ? 'this tenant has none yet, so ask an admin for allow.domains'
    : 'use ' + (variables.suffix == '' ? '' : 'NAME' + variables.suffix + ', or ') + 'a host in '
    + {setting("domains")})"""


def _is_own(host: str) -> str:
    """CEL. A host NAME--NAMESPACE under the base domain is that namespace's alone, whatever domains others have."""
    return f"""(variables.base != '' && {host}.contains('{SEPARATOR}')
        && {host} == {host}.split('.')[0] + variables.base
        ? {host}.endsWith(variables.suffix)
        && {host}.substring(0, size({host}) - size(variables.suffix)).matches('{NAME_PATTERN}')
        : variables.domains.exists(domain, {host} == domain || {host}.endsWith('.' + domain)))"""


def _covers_only_own(host: str) -> str:
    """CEL, for a listener or a certificate: there the base domain's wildcard would cover every namespace's hosts."""
    return f"({host} != '*' + variables.base && {_is_own(host)})"


PUBLISHED = Rule(
    "published-host",
    f"""variables.addedAnnotations.all(key, !key.matches('^external-dns[.].*hostname$|/server-alias$')
    || variables.annotations[key].split(',').map(host, host.trim())
    .map(host, host.endsWith('.') ? host.substring(0, size(host) - 1) : host)
    .all(host, host.matches('^[-a-z0-9.*]+$') && {_is_own("host")}))""",
    "an annotation names a host outside the tenant's domains",
    _ADVICE,
)

_ROUTES = ("httproutes", "grpcroutes", "tlsroutes", "tcproutes", "udproutes")
_OWN_REFERENCE = f"(!has(ref.namespace) || {own('ref.namespace')})"


def _all_backends(holds: str) -> str:
    """CEL: this holds for each `ref` to which a route sends requests, or copies of them."""
    filters = f"""filters.orValue([]).all(f, [f.?requestMirror.?backendRef, f.?externalAuth.?backendRef]
        .filter(found, found.hasValue()).map(found, found.value()).all(ref, {holds}))"""
    return f"""variables.new.spec.?rules.orValue([]).all(rule, rule.?{filters}
        && rule.?backendRefs.orValue([]).all(ref, {holds} && ref.?{filters}))"""


# Traefik reads NAME@PROVIDER as any namespace's service, or as its own dashboard.
_OWN_OR_TRUSTED = f"""(!ref.?name.orValue('').contains('@')
    && ({_OWN_REFERENCE} || ref.namespace in {settings("trusted-namespaces")}))"""

HOSTS = Guard(
    "hosts",
    "traffic",
    "An Ingress or Gateway API route with no host, or one that is not the tenant's; a route to a Service outside the "
    "tenant, or a mesh route for one; a default backend; configuration snippets",
    [on("networking.k8s.io", "ingresses"), on(_GATEWAY_API, *_ROUTES)],
    [
        Rule(
            "default-backend",
            f"!{changed('spec')} || !has(variables.new.spec.defaultBackend)",
            "a defaultBackend could answer for other tenants' hosts; use a rule with a host and the path /",
        ),
        # A mesh asks for no ReferenceGrant, and a trusted namespace's proxy would follow the route.
        Rule(
            "mesh-route",
            f"""!{changed("spec")} || size(variables.services) == 0
            || (variables.services.all(ref, {_OWN_REFERENCE}) && {_all_backends(_OWN_REFERENCE)})""",
            "a route with a Service as its parent may name only this tenant's Services, as parents and as backends",
        ),
        # The gateway's pods reach every tenant's, so only its own care for ReferenceGrants would stand in the way.
        Rule(
            "backend",
            f"!{changed('spec.rules')} || {_all_backends(_OWN_OR_TRUSTED)}",
            "a route's backends must be Services of this tenant, or of a trusted namespace",
        ),
        Rule(
            "host",
            f"""!{changed("spec")} || ((size(variables.hosts) > 0 || variables.needsNoHost)
            && variables.hosts.all(host, {_is_own("host")})
            && variables.new.spec.?tls.orValue([]).all(tls, tls.?hosts.orValue([]).all(host, {_is_own("host")})))""",
            "every rule and route needs a host in the tenant's domains",
            _ADVICE,
        ),
        PUBLISHED,
        Rule(
            "snippet",
            policy.none_added("/.*-snippets?$|/server-alias-regex$|/config-backend$"),
            "a snippet would configure the proxy that all tenants share; use the controller's other annotations",
        ),
    ],
    {
        **policy.ADDED,
        **OWN_HOSTS,
        "parents": "variables.new.spec.?parentRefs.orValue([])",
        "services": "variables.parents.filter(ref, ref.?kind.orValue('') == 'Service')",
        # A parent that names no group is in Gateway API's. Linkerd spells the core group `core`.
        "needsNoHost": """request.resource.resource in ['tcproutes', 'udproutes'] || (size(variables.parents) > 0
            && size(variables.services) == size(variables.parents)
            && variables.services.all(ref, has(ref.group) && ref.group in ['', 'core']))""",
        "hosts": """request.resource.resource == 'ingresses'
            ? variables.new.spec.?rules.orValue([]).map(rule, rule.?host.orValue(''))
            : variables.new.spec.?hostnames.orValue([])""",
    },
)

LISTENERS = Guard(
    "listeners",
    "traffic",
    "A Gateway or ListenerSet with a listener for every host, or for one that is not the tenant's; another's "
    "certificate; choosing a Gateway's address",
    [on(_GATEWAY_API, "gateways", "listenersets"), on("gateway.networking.x-k8s.io", "xlistenersets")],
    [
        # Some implementations serve all Gateways of a class from one proxy, so a tenant's own is judged too.
        Rule(
            "host",
            f"""variables.listeners.all(listener, has(listener.hostname) ? {_covers_only_own("listener.hostname")}
            : !(listener.?protocol.orValue('HTTP') in ['HTTP', 'HTTPS', 'TLS']))""",
            "every listener needs a hostname in the tenant's domains",
            _ADVICE,
        ),
        Rule(
            "certificate",
            f"variables.listeners.all(listener, listener.?tls.?certificateRefs.orValue([]).all(ref, {_OWN_REFERENCE}))",
            "a listener's certificate must be a Secret of this tenant",
        ),
        Rule(
            "address",
            f"!{changed('spec.addresses')} || variables.new.spec.?addresses.orValue([]).all(one, !has(one.value))",
            "a Gateway's address could be another's; leave it out, and one is assigned",
        ),
        PUBLISHED,
    ],
    {
        **policy.ADDED,
        **OWN_HOSTS,
        "listeners": f"{changed('spec')} ? variables.new.spec.?listeners.orValue([]) : []",
    },
)

_IN_FULL = "[.]svc([.]cluster[.]local)?"
_IN_CLUSTER = f"^([^.]+[.]){{1,2}}[^.]+({_IN_FULL})?$"
"""[POD.]SERVICE.NAMESPACE, in full or not. In short, `login.acme.dev` could be anyone's host, so a shared issuer signs
that only for a namespace with a hyphen, which no top-level domain has."""
_CLUSTER_WIDE = "authorizer.group(request.resource.group).resource(request.resource.resource).check('create').allowed()"

CERTIFICATES = Guard(
    "certificates",
    "traffic",
    "A Certificate of cert-manager for a name that is neither the tenant's host nor its Service's; an authority "
    "from a shared issuer; a request that no Certificate made",
    [on("cert-manager.io", "certificates", "certificaterequests"), on("acme.cert-manager.io", "orders", "challenges")],
    [
        Rule(
            "host",
            f"""variables.names.all(host, {_covers_only_own("host")} || host.matches('^[^.]*$')
            || (host.matches('{_IN_CLUSTER}') && [host.split('.')].all(parts, host.matches('{_IN_FULL}$')
            ? {own("parts[parts.lastIndexOf('svc') - 1]")} : {own("parts[size(parts) - 1]")}
            && (variables.isOwnIssuer || parts[size(parts) - 1].contains('-')))))""",
            "a certificate may name only the tenant's hosts, and its own Services as SERVICE.NAMESPACE.svc",
            _ADVICE,
        ),
        Rule(
            "subject",
            "!variables.isNew || variables.isOwnIssuer || !has(variables.new.spec.literalSubject)",
            "a literalSubject could name another's host; use subject and commonName",
        ),
        Rule(
            "authority",
            "!variables.isNew || variables.isOwnIssuer || !variables.new.spec.?isCA.orValue(false)",
            "an authority from a shared issuer could sign any host; use an Issuer in this namespace",
        ),
        # Their names are inside an encoded request, which CEL cannot read.
        Rule(
            "request",
            f"variables.isCertificate || !{changed('spec')} || {_CLUSTER_WIDE}",
            "only cert-manager writes these; create a Certificate",
        ),
    ],
    {
        **OWN_HOSTS,
        "isCertificate": "request.resource.resource == 'certificates'",
        "isNew": f"variables.isCertificate && {changed('spec')}",
        "isOwnIssuer": "variables.new.spec.?issuerRef.?kind.orValue('') in ['', 'Issuer']",
        # A common name with a space or an @ is a person's or an organisation's.
        "names": """(!variables.isNew ? [] : variables.new.spec.?dnsNames.orValue([])
            + [variables.new.spec.?commonName.orValue('')].filter(name, !name.matches('[ @]')))
            .map(name, name.lowerAscii())""",
    },
)
