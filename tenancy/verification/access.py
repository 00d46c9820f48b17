"""Access reviews: what the server says that a tenant's subjects may do, and the binding behind a wrong answer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from platformkit.client import Client
from rbac import Answer, review
from tenancy.verification.expected_access import Expectation
from tenancy.verification.findings import RANK, Finding, Outcome
from tenancy.verification.grants import Grants
from tenancy.verification.snapshot import Snapshot


async def check_access(
    client: Client, cluster: Snapshot, grants: Grants, tenant: str, expected: list[Expectation]
) -> list[Finding]:
    """One finding for each check that holds, and one for each cause that it does not."""
    answers = await review(client, [expectation.question for expectation in expected])
    by_check: dict[str, list[tuple[Expectation, Answer]]] = defaultdict(list)
    for expectation, answer in zip(expected, answers, strict=True):
        by_check[expectation.check].append((expectation, answer))
    findings: list[Finding] = []
    for check, asked in by_check.items():
        benchmarks = tuple(dict.fromkeys(one.benchmark for one, _ in asked if one.benchmark))
        message = f"reviews as expected: {len(asked)}"
        held = Finding(f"access/{check}", Outcome.HOLDS, message, (tenant,), benchmarks=benchmarks)
        causes: dict[object, Finding] = {}
        for expectation, answer in asked:
            for finding in _mismatches(cluster, grants, expectation, answer, held):
                causes.setdefault((finding.outcome, finding.object, finding.reaches), finding)
        findings += causes.values() or [held]
    return findings


def is_excused(cluster: Snapshot, grants: Grants, expectation: Expectation) -> bool:
    """Whether the answer will differ only for a grant that was accepted, or that an owner made."""
    if expectation.allowed or not cluster.bindings.allowing(expectation.question):
        return False
    found = _mismatches(cluster, grants, expectation, Answer(True), Finding("", Outcome.HOLDS, ""))
    return not any(finding.outcome.fails for finding in found)


def _mismatches(
    cluster: Snapshot, grants: Grants, expectation: Expectation, answer: Answer, template: Finding
) -> Iterator[Finding]:
    if answer.allowed == expectation.allowed and (answer.allowed or not answer.error):
        return
    question = expectation.question
    subject = question.subject
    template = replace(template, outcome=Outcome.BREACHED, namespace=question.namespace, reaches=expectation.reaches)
    if not answer.allowed:
        if answer.error:
            message = f"an authorizer failed on whether {subject} may {question.action}: {answer.error}"
            yield replace(template, outcome=Outcome.UNKNOWN, message=message)
        else:
            message = f"{subject} may not {question.action}, though the role says so"
            yield replace(template, message=message, fix="run `platformkit install`, and apply the Tenant again")
        return
    template = replace(template, message=f"{subject} may {question.action}")
    if not (bindings := cluster.bindings.allowing(question)):
        message = f"{template.message}, by no binding that was read ({answer.reason or 'the server gave no reason'})"
        yield replace(template, message=message, fix="look at the cluster's other authorizers, and at system:masters")
    for binding in bindings:
        if verdicts := grants.verdicts(binding, subject):
            verdict = min(verdicts, key=lambda finding: RANK[finding.outcome])
            yield replace(template, outcome=verdict.outcome, object=verdict.object, fix=verdict.fix)
        elif expectation.by_role and not cluster.is_platform_binding(binding):
            yield replace(
                template, outcome=Outcome.OPENED, object=str(binding), message=f"{template.message}, beyond the role"
            )
        else:
            yield replace(
                template, object=str(binding), fix=f"take that right out of {binding.role}, or the member out"
            )
