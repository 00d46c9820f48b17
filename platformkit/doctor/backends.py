"""What webhooks and APIServices have in common: a CA bundle, a Service, and the ways a call fails."""

import base64
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from cryptography import x509

from platformkit.client import Forbidden
from platformkit.doctor.cluster import Cluster
from platformkit.doctor.report import Finding
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import SERVICES

_SLICES = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
_NOTICE = timedelta(days=14)
_RENEW = "issue a new certificate and update caBundle; if something rotates it for you, check that it runs"
_ADVICE = (
    ("expired or is not yet valid", "renew the certificate that its server presents"),
    ("unknown authority", "put the CA that signed its server's certificate in caBundle"),
    ("x509", "give its server a certificate for the name that is called, signed by the CA in caBundle"),
    ("tls:", "check that its server speaks TLS on that port"),
    ("deadline exceeded", "its server hangs or a firewall drops the call: read its log, and check the network"),
    ("imeout", "its server hangs or a firewall drops the call: read its log, and check the network"),
)


def advice(error: str) -> str:
    """The next step after a failed call, from the API server's error."""
    return next((step for words, step in _ADVICE if words in error), "start its server, or read its log if it runs")


def check_ca(subject: str, config: Manifest) -> Iterator[Finding]:
    if not config.get("caBundle"):
        if config.get("service") and not config.get("insecureSkipTLSVerify"):
            cause = "it has no caBundle, and no public CA signs a Service's name"
            yield Finding("warning", "ca-invalid", subject, cause, "set caBundle, or check the tool that injects it")
        return
    try:
        certificates = x509.load_pem_x509_certificates(base64.b64decode(config["caBundle"]))
    except ValueError:
        yield Finding("fault", "ca-invalid", subject, "its caBundle holds no PEM certificate", _RENEW)
        return
    # During a rotation the bundle holds the old CA too.
    end = max(certificate.not_valid_after_utc for certificate in certificates)
    if (left := end - datetime.now(UTC)) <= timedelta():
        yield Finding("fault", "ca-expired", subject, f"its CA expired at {end:%Y-%m-%d %H:%M} UTC", _RENEW)
    elif left < _NOTICE:
        yield Finding("warning", "ca-expiring", subject, f"its CA expires at {end:%Y-%m-%d %H:%M} UTC", _RENEW)


async def check_service(cluster: Cluster, subject: str, config: Manifest) -> list[Finding]:
    """Whether anything stands behind the Service that a webhook names."""
    if not (wanted := config.get("service")):
        return []
    name = wanted["name"]
    namespace = wanted["namespace"]
    try:
        found = await cluster.client.find(SERVICES, name, namespace=namespace)
        slices = await cluster.client.list(_SLICES, namespace=namespace, labels={"kubernetes.io/service-name": name})
    except Forbidden as error:
        return [Finding("skipped", "forbidden", subject, str(error), "run it as a user who has that right")]
    ready = [each.get("conditions", {}).get("ready", True) for part in slices for each in part.get("endpoints") or ()]
    if found is None:
        cause = "does not exist"
        step = "install its server again, or remove the webhook if that was uninstalled"
    elif found.get("spec", {}).get("type") == "ExternalName":
        return []
    elif wanted["port"] not in [port["port"] for port in found.get("spec", {}).get("ports", ())]:
        cause = f"has no port {wanted['port']}"
        step = "make the two ports agree"
    elif not any(ready):
        cause = "has no ready pod"
        step = f"see why with `kubectl get pods -n {namespace}`"
    else:
        return []
    return [Finding("fault", "webhook-unreachable", subject, f"its Service {namespace}/{name} {cause}", step)]
