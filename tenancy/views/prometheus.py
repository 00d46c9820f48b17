"""Queries to a Prometheus, or to anything that serves its HTTP API."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, Self

import aiohttp
import orjson
from yarl import URL

from platformkit.client.proxies import proxy_for
from platformkit.client.retries import each
from platformkit.errors import InputError, PlatformkitError
from tenancy.api.names import OBJECT_NAME, SYSTEM_NAMESPACE
from tenancy.views.span import Span

Labels = dict[str, str]
Match = Mapping[str, str | Sequence[str]]


def selector(metric: str, *matches: Match) -> str:
    """The series whose labels have this value, or one of these. A value stays text, whatever it holds."""
    terms = []
    for name, value in (pair for match in matches for pair in match.items()):
        if not re.fullmatch("[a-zA-Z_][a-zA-Z0-9_]*", name) or name.startswith("__"):
            raise InputError(f"{name[:80]!r} is not the name of a Prometheus label; use letters, digits and _")
        if not "".join(value).isprintable():
            raise InputError(f"the value for {name} holds a character that cannot be printed; type it again")
        operator, text = ("=", value) if isinstance(value, str) else ("=~", "|".join(map(re.escape, value)))
        terms.append(f"{name}{operator}{json.dumps(text, ensure_ascii=False)}")
    return f"{metric}{{{','.join(terms)}}}"


class Prometheus:
    def __init__(self, session: aiohttp.ClientSession, url: URL) -> None:
        self._session = session
        self._url = url
        self.address = str(url.with_user(None).with_query(None))
        """Without its password."""
        self.warnings: set[str] = set()
        """Such as that an answer is partial."""

    @classmethod
    @contextlib.asynccontextmanager
    async def connect(
        cls, address: str, *, token: str | None = None, organisation: str | None = None, timeout: float = 120
    ) -> AsyncIterator[Self]:
        """`address` may hold a user and password, and a path. `timeout` is for each query.

        `organisation` is the tenant ID that Mimir and Cortex ask for.
        """
        try:
            url = URL(address)
            is_valid = url.scheme in ("http", "https") and (url.host or "").encode("idna")
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError("the address of Prometheus is not a URL; write it like http://localhost:9090")
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise InputError("the token is empty, or is not one word; the file must hold the token alone")
        if token and (url.user or url.password):
            raise InputError("the address holds a login, and there is a token too; drop one")
        if organisation is not None and not re.fullmatch("[!-~]+", organisation):
            raise InputError("the organisation is empty, or is not one word; give the ID that Mimir or Cortex knows")
        headers = {"Authorization": token and f"Bearer {token}", "X-Scope-OrgID": organisation}
        async with aiohttp.ClientSession(
            headers={name: value for name, value in headers.items() if value},
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=10),
            proxy=proxy_for(address),
        ) as session:
            yield cls(session, url)

    async def at(self, query: str, time: int) -> list[tuple[Labels, float]]:
        result = await self._ask("query", {"query": query, "time": str(time)})
        return [(series["metric"], float(series["value"][1])) for series in result]

    async def steps_with_data(self, query: str, span: Span) -> set[int]:
        """The ends of the steps at which `query` has a value."""
        return {time for _, values in await self.over(query, span) for time in values}

    async def over(self, query: str, span: Span) -> list[tuple[Labels, dict[int, float]]]:
        """Each series' values, by the ends of the steps. Prometheus takes at most 11,000 steps at once."""
        times = {"start": str(span.start + span.step), "end": str(span.end), "step": str(span.step)}
        result = await self._ask("query_range", {"query": query} | times)
        return [
            (series["metric"], {round(time): float(value) for time, value in series["values"]}) for series in result
        ]

    async def _ask(self, endpoint: str, parameters: dict[str, str]) -> Any:
        url = (self._url / "api/v1" / endpoint).with_query(self._url.query).extend_query(parameters)
        try:
            async with self._session.get(url, allow_redirects=False) as reply:
                body = await reply.read()
        except TimeoutError:
            raise PlatformkitError(
                f"{self.address} did not answer in time; check it, or allow more time", flag="--timeout"
            ) from None
        except aiohttp.ClientConnectorCertificateError:
            message = f"the certificate of {self.address} cannot be trusted; name its authority in SSL_CERT_FILE"
            raise PlatformkitError(message) from None
        except aiohttp.ClientError as error:
            # Only the class: aiohttp's own text can quote the login.
            message = f"cannot reach {self.address} ({type(error).__name__}); check the address, and that it is up"
            raise PlatformkitError(message) from None
        if reply.status in (401, 403):
            raise PlatformkitError(
                f"{self.address} refused the login ({reply.status}); give a token, or USER:PASSWORD@ in the URL; "
                "Mimir and Cortex also need the organisation",
                flag="--token-file, --org-id",
            )
        try:
            answer = orjson.loads(body)
            if answer["status"] == "success":
                self.warnings.update(map(str, answer.get("warnings") or ()))
                return answer["data"]["result"]
            why = str(answer["error"])[:500]
        except (ValueError, TypeError, KeyError):
            why = f"it answered {reply.status}, and not as Prometheus does; give the address without /graph or /api/v1"
        raise PlatformkitError(f"a query to {self.address} failed: {why}")


_NAMESPACE_LABELS = ("namespace", "kubernetes_namespace", "k8s_namespace_name")
"""Where scrape configurations put the namespace of the pod that they scraped."""
_STEPS_IN_A_QUERY = 288


async def own_series(prometheus: Prometheus, span: Span, gauges: Sequence[str], match: Mapping[str, str]) -> Match:
    """`match`, narrowed to what was scraped in our namespace, or by a job that records none. Its own labels win."""

    async def values(label: str, among: Match, names: Sequence[str] = gauges) -> set[str]:
        async def in_part(part: Span) -> list[str]:
            seen = (f"count_over_time({selector(name, among)}[{part.end - part.start}s])" for name in names)
            found = await prometheus.at(" or ".join(f"group by ({label}) ({one})" for one in seen), part.end)
            return [labels.get(label, "") for labels, _ in found]

        return set[str]().union(*await each(in_part, span.split(_STEPS_IN_A_QUERY), 3))

    own: Match = {**dict.fromkeys(_NAMESPACE_LABELS, (SYSTEM_NAMESPACE, "")), **match}
    if "job" not in match and len(jobs := await values("job", own)) > 1:
        # Under a job that records no namespace, a pod can claim ours. Prometheus's own `up` shows such a job.
        unplaced = await values("job", {**match, **dict.fromkeys(_NAMESPACE_LABELS, "")}, [*gauges, "up"])
        if not (ours := sorted(job for job in jobs if job not in unplaced or OBJECT_NAME in job)):
            raise InputError(
                f"these gauges come from several jobs ({', '.join(sorted(jobs))[:200]!r}), which record no namespace; "
                "name the controller's",
                flag="--match job=NAME",
            )
        for other in jobs.difference(ours):
            prometheus.warnings.add(f"the series of the job {other[:80]!r} are left out; to read them, match that job")
        own = {**own, "job": ours}
    clusters = set() if "cluster" in match else await values("cluster", {**own, "resource": "cpu"}, gauges[:1])
    if len(clusters - {""}) > 1:  # tenants of the same name would be taken for one
        listed = ", ".join(sorted(clusters))[:200]
        raise InputError(f"these gauges come from several clusters ({listed!r}); name one", flag="--match cluster=NAME")
    return own
