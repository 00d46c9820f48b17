"""Store the result of a `verify` in the cluster, where the controller reads it for its metrics."""

from typing import TYPE_CHECKING

from platformkit.client import Client
from platformkit.model.kinds import CONFIG_MAPS
from platformkit.model.status import now
from tenancy.api import names
from tenancy.installation.install import stamped

if TYPE_CHECKING:
    from tenancy.verification import Report


async def record_verify(client: Client, report: "Report") -> None:
    from tenancy.verification.report import packets_showed

    metadata = {
        "name": names.VERIFY_RESULT,
        "namespace": names.SYSTEM_NAMESPACE,
        "labels": {names.VERIFY_LABEL: "result"},
    }
    data = {"outcome": report.outcome.value, "finished": now(), "summary": report.summary}
    last = await client.find(CONFIG_MAPS, names.VERIFY_RESULT, namespace=names.SYSTEM_NAMESPACE)
    # It stays until other packets show otherwise, and keeps a run that sends none from passing.
    if network := packets_showed(report.findings) or (last and last.get("data", {}).get("network")):
        data["network"] = network
    record = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
    await client.apply(stamped(record, "addon"), force=True)
