"""What every call of a session goes through: the user's identity, the rate limit and the audit line."""

import contextlib
import copy
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from platformkit.client import Client, Forbidden, Unreachable
from platformkit.client.codec import AnyKind
from platformkit.errors import InputError
from platformkit.gateway.admins import Admins
from platformkit.gateway.audit import Attempt, audited
from platformkit.gateway.directory import Directory
from platformkit.gateway.limits import Limits
from platformkit.gateway.logins import User
from platformkit.gateway.shared_watches import SharedWatches
from platformkit.model import Kind, Manifest

_LONGEST_MANAGER = 128


class Common(NamedTuple):
    """What all sessions of one gateway use."""

    limits: Limits
    directory: Directory
    admins: Admins
    watches: SharedWatches


class _Caller:
    def __init__(self, user: User, client: Client, common: Common) -> None:
        self._user = user
        self._limits, self._directory, self._admins, self._watches = common
        self._client = copy.copy(client)
        # Stored objects may still belong to the one manager that all users once shared.
        self._client._earlier_managers = (client.field_manager,)
        self._client.field_manager = _field_manager(client.field_manager, user.name)

    @property
    def user(self) -> str:
        return self._user.name

    @property
    def groups(self) -> tuple[str, ...]:
        return self._user.groups

    @contextlib.contextmanager
    def _call(
        self,
        verb: str,
        kind: object,
        name: object,
        namespace: object,
        *,
        subresource: str | None = None,
        dry_run: bool = False,
    ) -> Iterator[Attempt]:
        kind = getattr(kind, "resource_kind", kind)
        attempt = Attempt(verb, kind.kind if isinstance(kind, Kind) else kind, name, namespace, subresource, dry_run)
        with audited(self._user, attempt):
            self._limits.spend(self.user)
            yield attempt

    async def _resolve(self, kind: AnyKind | Manifest, namespace: str | None) -> Kind:
        where = await self._client.resolve(kind)
        if where.namespaced and not namespace:  # the client would fall back to the service's own
            raise InputError(f"a {where.kind} is in a namespace; name one")
        return where


async def require(
    client: Client, verb: str, kind: Kind, name: str = "", namespace: str | None = None, subresource: str = ""
) -> None:
    try:
        is_allowed = await client.may(verb, kind, name, namespace=namespace, subresource=subresource)
    except Forbidden:  # everyone may ask, so this is no answer about the user
        raise Unreachable("the API server is not ready to review access; try again") from None
    if not is_allowed:
        resource = "/".join(filter(None, (kind.plural, subresource)))
        where = f'in namespace "{namespace}"' if kind.namespaced and namespace else "cluster-wide"
        raise Forbidden(403, "Forbidden", f"you may not {verb} {resource} {where}; check the name, or ask for access")


def _field_manager(service: str, user: str) -> str:
    """One for each user: an apply removes whatever its manager set before and no longer names."""
    manager = f"{service}:{user}"
    if manager.isprintable() and len(manager.encode()) <= _LONGEST_MANAGER:
        return manager
    return f"{service[:32]}#{hashlib.sha256(manager.encode()).hexdigest()[:24]}"
