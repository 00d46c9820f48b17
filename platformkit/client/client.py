"""The Client: opening one, and making others from it. Its operations are in reads.py, writes.py and pods.py."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import AsyncIterator, Callable, Sequence

from platformkit.client.codec import AnyKind
from platformkit.client.kubeconfig import Kubeconfig, load_config
from platformkit.client.pods import Pods
from platformkit.client.request import Identity, impersonation
from platformkit.client.transport import Transport
from platformkit.client.writes import Writes
from platformkit.model import Manifest
from platformkit.model.kinds import NAMESPACES


class Client(Writes, Pods):
    """A connection to one cluster. Open it with `async with Client.connect() as client`."""

    @classmethod
    @contextlib.asynccontextmanager
    async def connect(
        cls,
        kubeconfig: Kubeconfig = None,
        *,
        context: str | None = None,
        field_manager: str = "platformkit",
        timeout: float = 30,
    ) -> AsyncIterator[Client]:
        """Find the cluster as kubectl does. `timeout` is each request's deadline, retries included.

        `kubeconfig` is a path, a dict, or a file's content as bytes. Bytes may name no file and no program.
        """
        config = load_config(kubeconfig, context)
        user = config.user
        identity = Identity()
        if {"as", "as-groups", "as-uid", "as-user-extra"} & user.keys():
            acting = user.get("as", ""), user.get("as-groups", ()), user.get("as-uid"), user.get("as-user-extra")
            identity = Identity(impersonation=impersonation(*acting))
        transport = Transport(config)
        try:
            yield cls(transport, identity, field_manager, timeout)
        finally:
            await transport.close()

    def impersonate(self, user: str, groups: Sequence[str] = ()) -> Client:
        """A client on the same connections that acts as `user`."""
        other = copy.copy(self)
        other._identity = Identity(self._identity.token, impersonation(user, groups))
        return other

    def with_token(self, token: str) -> Client:
        """A client that sends `token`, and none of this one's credentials."""
        other = copy.copy(self)
        other._identity = Identity(token or "")
        return other

    def with_warnings(self, on_warning: Callable[[str], None]) -> Client:
        """A client that hands each of the server's warnings to `on_warning`."""
        other = copy.copy(self)
        other._on_warning = on_warning
        return other

    def without_retries(self) -> Client:
        """A client that reports a 5xx or a broken connection at once."""
        other = copy.copy(self)
        other._retries = False
        return other

    def before_each_write(self, before_write: Callable[[], None]) -> Client:
        """A client that calls `before_write`, which may raise, ahead of each try of any request but a GET."""
        other = copy.copy(self)
        other._before_write = before_write
        return other

    async def may(
        self, verb: str, kind: AnyKind, name: str = "", *, namespace: str | None = None, subresource: str = ""
    ) -> bool:
        """Whether this client has the right: in `namespace`, or else cluster-wide. Admission is not asked."""
        where = await self.resolve(kind)
        # With a namespace, the answer for a cluster-wide kind would come from bindings that do not apply to it.
        scope = namespace if where.namespaced else name if where == NAMESPACES else None
        access = {"verb": verb, "group": where.group, "resource": where.plural, "subresource": subresource}
        spec = {"resourceAttributes": access | {"name": name, "namespace": scope or ""}}
        review: Manifest = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec}
        return bool((await self.create(review))["status"]["allowed"])
