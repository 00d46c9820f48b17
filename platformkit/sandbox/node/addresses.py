"""The node's name, addresses and folder. All but the name and TUNNEL exist only in the node's namespaces."""

from pathlib import Path

NAME = "sandbox"
NODE_IP = "10.250.0.1"
POD_RANGE = "10.244.0.0/16"
SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE_IP = "10.96.0.1"
PROXY_HEALTH_PORT = 10256
DNS_HEALTH_PORT = 8181
HOME = Path("/run/node")
PATH = f"{HOME}/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Relative to the sandbox's run folder, because a socket's path may have only 107 bytes.
TUNNEL = "node.sock"
GATEWAY_DOMAIN = "apps.localhost"
"""Browsers and curl take every name under localhost for loopback, with no DNS."""
