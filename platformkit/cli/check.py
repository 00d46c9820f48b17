"""`platformkit check`."""

import json
import shlex
from typing import TYPE_CHECKING

import click

from platformkit.cli import output
from platformkit.cli.options import command, connect, option
from platformkit.errors import InputError, PlatformkitError

if TYPE_CHECKING:
    from tenancy.checking.findings import CheckFinding
    from tenancy.checking.report import CheckReport


@command(None, "check", formats=("json", "yaml", "junit"))
@click.option("-f", "--filename", "files", metavar="FILE|DIR|-", multiple=True, help="Check these manifests.")
@click.option("-n", "--namespace", metavar="NAMESPACE", help="Where they go.  [default: the context's]")
@click.option(
    "--tenant", metavar="NAME", help="For admins: check what this tenant's namespaces hold now, as if enforced."
)
async def check(files: tuple[str, ...], namespace: str | None, tenant: str | None) -> int:
    """List all that a tenant's namespace would refuse, with the fixes. Changes nothing.

    For a chart: helm template NAME CHART -n NAMESPACE --include-crds | platformkit check -f - -n NAMESPACE

    Exit codes: 0 all of it will be admitted; 1 something would be refused; 2 could not tell.
    """
    from platformkit.files.documents import read_documents
    from tenancy.checking.manifests import check_manifests, report_on
    from tenancy.operations.impact import check_tenant

    if bool(files) == (tenant is not None) or (tenant is not None and namespace is not None):
        raise InputError("give either -f FILE|DIR|- with -n NAMESPACE, or --tenant NAME")
    if namespace == "":
        raise InputError("the namespace after -n is empty; name one")
    documents = read_documents(files) if files else []
    async with connect() as client:
        try:
            if tenant is None:
                report = await output.waiting(
                    "Checking", check_manifests(client, documents, namespace or client.namespace)
                )
            else:
                report = await report_on(client, tenant, await output.waiting("Checking", check_tenant(client, tenant)))
        except PlatformkitError as error:
            # A refusal would exit 1, which here is a verdict on the manifests.
            raise PlatformkitError(str(error)) from None
    if option("output") == "junit":
        click.echo(report.to_junit(), nl=False)
    elif not output.structured(report):
        _print(report)
    return report.exit_code


COMMANDS = [check]


def _print(report: "CheckReport") -> None:
    refused = report.with_outcome("refused")
    unknown = report.with_outcome("unknown")
    _section("REFUSED, until changed or granted in the Tenant", [finding for finding in refused if finding.grant])
    _section("REFUSED, until changed or given by an admin outside the Tenant", report.needs_platform)
    _section("REFUSED, until changed: it cannot be granted", report.cannot_be_granted)
    _section("COULD NOT BE JUDGED", unknown)
    _section("Warnings", report.with_outcome("warning"))
    if report.tenant_patch:
        patch = shlex.quote(json.dumps(report.tenant_patch, separators=(",", ":")))
        output.line("An admin can grant all that a Tenant can with:")
        output.line(f"  kubectl patch pktenant {report.tenant} --type merge -p {patch}")
        for risk in report.risks:
            output.line(f"  risk: {risk}")
        output.line()
    output.line("Not seen from here:")
    for spot in report.blind_spots:
        output.line(f"  {spot}")
    counts = [f"{len(found)} {words}" for found, words in ((refused, "refused"), (unknown, "not judged")) if found]
    output.line(f"\nFindings: {', '.join(counts)}." if counts else "\nAll of it will be admitted.")


def _section(heading: str, findings: list["CheckFinding"]) -> None:
    if not findings:
        return
    output.line(heading)
    for finding in findings:
        place = f" in {finding.namespace}" if finding.namespace else ""
        output.line(output.printable(f"  {finding.object}{place} [{finding.rule}]", keep=""))
        for text in (finding.message, *finding.remedy()):
            output.line(output.printable(f"    {text}", keep=""))
    output.line()
