"""From the name of a kind to its URL."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

from platformkit.client.errors import NotFound, ServerError, UnknownKind
from platformkit.errors import InputError
from platformkit.model import Kind
from platformkit.model.kinds import WELL_KNOWN

Fetch = Callable[[str], Awaitable[Any]]
_PLAIN = re.compile(r"[a-z0-9][a-z0-9.-]*")


def segment(text: str) -> str:
    """One step of a path. Kubernetes has no name that is empty, `.`, `..`, or holds `/` or `%`."""
    if _PLAIN.fullmatch(text):
        return text
    if text in ("", ".", "..") or "/" in text or "%" in text:
        raise InputError(f"{text!r} cannot name anything in Kubernetes: it is empty, . or .., or holds / or %")
    return quote(text, safe=":@", errors="replace")


def api_path(api_version: str) -> str:
    group, slash, version = api_version.rpartition("/")
    return f"/apis/{segment(group)}/{segment(version)}" if slash else f"/api/{segment(version)}"


def path(kind: Kind, namespace: str | None, name: str | None = None, subresource: str | None = None) -> str:
    steps = ["namespaces", namespace] if kind.namespaced and namespace is not None else []
    steps += [step for step in (kind.plural, name, subresource) if step is not None]
    return "/".join([api_path(kind.api_version), *map(segment, steps)])


class Discovery:
    """Remembers only what it has found, so a CRD that is added later is seen."""

    def __init__(self) -> None:
        self._known = dict(WELL_KNOWN)
        self._named: dict[str, Kind] = {}

    async def of(self, fetch: Fetch, api_version: str, kind: str) -> Kind:
        if (api_version, kind) not in self._known:
            await self._read(fetch, api_version)
        if found := self._known.get((api_version, kind)):
            return found
        raise _unknown(f"{kind} in {api_version}")

    async def named(self, fetch: Fetch, name: str) -> Kind:
        """As kubectl reads it: `pods`, `Pod`, `deploy` or `deployments.apps`."""
        if name not in self._named:
            self._named[name] = await self._search(fetch, name)
        return self._named[name]

    async def served(self, fetch: Fetch, verb: str) -> list[Kind]:
        """Every kind that takes `verb`, once. A group whose server is down is left out."""
        found: dict[str, Kind] = {}
        for api_version in await self._versions(fetch):
            try:
                for kind, entry in await self._read(fetch, api_version):
                    if verb in entry["verbs"]:
                        found.setdefault(str(kind), kind)
            except ServerError:
                continue
        return list(found.values())

    async def _search(self, fetch: Fetch, name: str) -> Kind:
        word, _, group = name.lower().partition(".")
        for api_version in await self._versions(fetch):
            if not group or api_version.startswith(f"{group}/"):
                try:
                    entries = await self._read(fetch, api_version)
                except ServerError:
                    if group:
                        raise
                    continue
                for kind, entry in entries:
                    if word in (kind.plural, kind.kind.lower(), *entry.get("shortNames", ())):
                        return kind
        raise _unknown(name)

    async def _versions(self, fetch: Fetch) -> list[str]:
        """Each group's versions come in the server's order of preference."""
        groups = (await fetch("/apis"))["groups"]
        return ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]

    async def _read(self, fetch: Fetch, api_version: str) -> list[tuple[Kind, Any]]:
        try:
            entries = (await fetch(api_path(api_version)))["resources"]
        except NotFound:
            return []
        found = [
            (Kind(api_version, entry["kind"], entry["name"], entry["namespaced"]), entry)
            for entry in entries
            if "/" not in entry["name"]
        ]
        self._known.update({(api_version, kind.kind): kind for kind, _ in found})
        return found


def _unknown(what: str) -> UnknownKind:
    return UnknownKind(404, "NotFound", f"the cluster serves no kind {what}; check the spelling, or install its CRD")
