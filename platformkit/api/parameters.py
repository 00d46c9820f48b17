"""The parameters that operations share. To a Python caller each is just its type."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.openapi.models import HTTPBearer
from fastapi.security.base import SecurityBase
from pydantic import AfterValidator, Field

from platformkit.api.prometheus import PrometheusSettings
from platformkit.gateway import Session
from platformkit.model.metadata import DNS_LABEL, DNS_SUBDOMAIN
from tenancy.api import names


class _OpenedSession(SecurityBase):
    """Hands over the session that the route has opened, and names the login in the OpenAPI document."""

    scheme_name = "bearer"
    model = HTTPBearer(description="Any token that the cluster accepts.")

    async def __call__(self, request: Request) -> Session:
        session: Session = request.state.platformkit_session
        return session


async def _prometheus(request: Request) -> PrometheusSettings | None:
    settings: PrometheusSettings | None = request.state.platformkit_prometheus
    return settings


def _checked(name: str) -> str:
    names.check_name(name)
    return name


Caller = Annotated[Session, Depends(_OpenedSession())]
History = Annotated[PrometheusSettings | None, Depends(_prometheus)]

# The pattern is only stated, as our own check has a better message.
Name = Annotated[
    str, AfterValidator(_checked), Field(json_schema_extra={"pattern": names.NAME_PATTERN, "maxLength": names.MAX_NAME})
]
"""Of a tenant, a Subnamespace or a budget request."""
Label = Annotated[str, Field(pattern=f"^{DNS_LABEL}$", max_length=63)]
"""Of a namespace, a WebService or a container."""
PodName = Annotated[str, Path(pattern=f"^{DNS_SUBDOMAIN}$", max_length=253)]

PAGE_SIZE = 100
Limit = Annotated[int, Query(ge=1, le=500, description="The most items on the page.")]
After = Annotated[str | None, Query(max_length=4096, description="The `next` of the page before.")]
DryRun = Annotated[bool, Query(alias="dryRun", description="Judge the request, and change nothing.")]
