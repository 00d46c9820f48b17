"""Findings as JUnit XML, a suite for each tenant."""

from collections import defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree

from tenancy.verification.findings import CLUSTER, Finding, Outcome

# What was lifted or opened is skipped, so that it never shows as passed.
_TAGS = {Outcome.BREACHED: "failure", Outcome.UNKNOWN: "error", Outcome.LIFTED: "skipped", Outcome.OPENED: "skipped"}


def junit(findings: Iterable[Finding]) -> str:
    suites: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        suites[finding.tenants[0] if len(finding.tenants) == 1 else CLUSTER].append(finding)
    root = ElementTree.Element("testsuites", name="platformkit verify")
    for name, cases in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(cases), name=name)
        for finding in cases:
            title = _text(" ".join(filter(None, (finding.check, finding.object))))
            case = ElementTree.SubElement(suite, "testcase", classname=finding.namespace or name, name=title)
            if tag := _TAGS.get(finding.outcome):
                message = _text(f"{finding.outcome.label}: {finding.message}")
                ElementTree.SubElement(case, tag, message=message).text = _text(finding.fix or "")
    root.attrib |= _totals([finding for cases in suites.values() for finding in cases])
    ElementTree.indent(root)
    # ASCII, so that it is right whatever encoding it is then written in.
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root).decode() + "\n"


def _totals(findings: list[Finding]) -> dict[str, str]:
    tags = [_TAGS.get(finding.outcome) for finding in findings]
    counts = {"failures": tags.count("failure"), "errors": tags.count("error"), "skipped": tags.count("skipped")}
    return {key: str(count) for key, count in ({"tests": len(tags)} | counts).items()}


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped, and a binding's subject can."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
