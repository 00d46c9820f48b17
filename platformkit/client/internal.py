"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from platformkit.client import tls
from platformkit.client.batch import each
from platformkit.client.codec import AnyKind, R, Selector, T, decode, encode, like, selectors
from platformkit.client.connection import traffic_of
from platformkit.client.denials import DENIED, POLICY_DENIED
from platformkit.client.discovery import api_path, path
from platformkit.client.errors import LoginRejected
from platformkit.client.kubeconfig import load_config, read_pem
from platformkit.client.logs import ending_with_container, log_lines, log_query
from platformkit.client.polling import attempts, backoff
from platformkit.client.proxies import is_loopback, proxy_for
from platformkit.client.tracing import continuing, links, reconciling, stamped, traced
from platformkit.client.watch import PASSING
from platformkit.client.writes import PatchType

__all__ = [
    "DENIED",
    "PASSING",
    "POLICY_DENIED",
    "AnyKind",
    "LoginRejected",
    "PatchType",
    "R",
    "Selector",
    "T",
    "api_path",
    "attempts",
    "backoff",
    "continuing",
    "decode",
    "each",
    "encode",
    "ending_with_container",
    "is_loopback",
    "like",
    "links",
    "load_config",
    "log_lines",
    "log_query",
    "path",
    "proxy_for",
    "read_pem",
    "reconciling",
    "selectors",
    "stamped",
    "tls",
    "traced",
    "traffic_of",
]
