"""Ask the API server's authorizers, all of them, what someone may do."""

from collections.abc import Iterable
from dataclasses import dataclass

from platformkit.client import Client
from platformkit.client.retries import each
from platformkit.model import Kind, Manifest
from rbac.access import Access
from rbac.subjects import Subject

_REVIEWS = Kind("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", namespaced=False)


@dataclass(frozen=True, slots=True)
class Question:
    """May `subject` do this in `namespace`? With no namespace: cluster-wide."""

    subject: Subject
    access: Access
    namespace: str | None = None

    @property
    def action(self) -> str:
        return f"{self.access} {f'in {self.namespace}' if self.namespace else 'cluster-wide'}"


@dataclass(frozen=True, slots=True)
class Answer:
    allowed: bool
    reason: str = ""
    error: str = ""
    """Set if an authorizer failed. A refusal then proves nothing."""


async def review(client: Client, questions: Iterable[Question]) -> list[Answer]:
    """An answer to each question, in order. Nothing is stored, and nobody is impersonated."""

    async def ask(question: Question) -> Answer:
        manifest: Manifest = {"apiVersion": _REVIEWS.api_version, "kind": _REVIEWS.kind, "spec": _spec(question)}
        status = (await client.create(manifest))["status"]
        return Answer(status["allowed"], status.get("reason", ""), status.get("evaluationError", ""))

    return await each(ask, questions)


def _spec(question: Question) -> Manifest:
    access = question.access
    # Unlike impersonation, a review adds no group by itself.
    spec: Manifest = {"user": question.subject.user, "groups": question.subject.groups}
    if access.is_url:
        return spec | {"nonResourceAttributes": {"verb": access.verb, "path": access.resource}}
    resource, _, subresource = access.resource.partition("/")
    attributes = {"verb": access.verb, "group": access.group, "resource": resource, "subresource": subresource}
    return spec | {"resourceAttributes": attributes | {"name": access.name, "namespace": question.namespace or ""}}
