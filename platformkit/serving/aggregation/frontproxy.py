"""Authenticate and authorize the caller of an aggregated API."""

from dataclasses import dataclass
from urllib.parse import unquote

import orjson
from aiohttp import web

from platformkit.client import Client
from platformkit.errors import PlatformkitError
from platformkit.model import Kind, Manifest
from platformkit.model.kinds import CONFIG_MAPS
from platformkit.serving.wire import Failure, User

SETTINGS_NAMESPACE = "kube-system"
SETTINGS_NAME = "extension-apiserver-authentication"
ACCESS_REVIEWS = Kind("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", False)


@dataclass(frozen=True)
class FrontProxy:
    """How the API server proves that it is the one passing a request on, and where it names the user."""

    authority: str
    names: list[str]
    user_headers: list[str]
    uid_headers: list[str]
    group_headers: list[str]
    extra_prefixes: list[str]

    @classmethod
    async def read(cls, client: Client) -> "FrontProxy":
        found = await client.find(CONFIG_MAPS, SETTINGS_NAME, namespace=SETTINGS_NAMESPACE)
        data = found.get("data", {}) if found else {}
        if not (authority := data.get("requestheader-client-ca-file")):
            raise PlatformkitError(
                f"this cluster cannot serve aggregated APIs: {SETTINGS_NAMESPACE}/{SETTINGS_NAME} names no front-proxy "
                "authority; start the API server with the --requestheader-* and --proxy-client-* flags"
            )
        lists = ("allowed-names", "username-headers", "uid-headers", "group-headers", "extra-headers-prefix")
        return cls(authority, *(orjson.loads(data.get(f"requestheader-{key}") or "[]") or [] for key in lists))

    def identify(self, request: web.Request) -> User:
        """The user in the headers, if the front proxy wrote them. TLS has already verified any certificate."""
        certificate = request.get_extra_info("peercert") or {}
        names = [value for part in certificate.get("subject", ()) for key, value in part if key == "commonName"]
        if not certificate or (self.names and not (len(names) == 1 and names[0] in self.names)):
            raise Failure(401, "only the Kubernetes API server may call this API; use kubectl")

        def values(headers: list[str]) -> list[str]:
            return [value for header in headers for value in request.headers.getall(header, ()) if value]

        if not (users := values(self.user_headers)):
            raise Failure(401, "the request names no user")
        extra: dict[str, list[str]] = {}
        for prefix in map(str.lower, self.extra_prefixes):
            for header, value in request.headers.items():
                if header.lower().startswith(prefix):
                    extra.setdefault(unquote(header.lower().removeprefix(prefix)), []).append(value)
        groups = values(self.group_headers)
        # As in every Kubernetes server. The API server's own requests for discovery name no group, and count on it.
        if users[0] != "system:anonymous" and not {"system:authenticated", "system:unauthenticated"} & set(groups):
            groups.append("system:authenticated")
        uid = next(iter(values(self.uid_headers)), None)
        return User(username=users[0], uid=uid, groups=groups, extra=extra)


async def authorize(client: Client, user: User, attributes: Manifest, what: str) -> None:
    """Ask the cluster. The API server has asked already, but it is not the only holder of a front-proxy certificate."""
    spec = {"user": user.username, "uid": user.uid, "groups": user.groups, "extra": user.extra, **attributes}
    review: Manifest = {"apiVersion": ACCESS_REVIEWS.api_version, "kind": ACCESS_REVIEWS.kind, "spec": spec}
    if (await client.create(review)).get("status", {}).get("allowed") is not True:
        raise Failure(403, f'User "{user.username}" cannot {what}')
