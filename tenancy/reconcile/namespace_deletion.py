"""The only code that deletes a namespace."""

from platformkit.model import Manifest
from platformkit.model.kinds import ROLE_BINDINGS
from platformkit.model.metadata import terminating
from tenancy.reconcile.role_bindings import delete_binding, reference
from tenancy.reconcile.writer import Writer


async def delete_namespace(writer: Writer, namespace: Manifest) -> None:
    """Access ends first, as a namespace can stay Terminating for a long time."""
    for binding in await writer.client.list(
        ROLE_BINDINGS, namespace=namespace["metadata"]["name"], transform=reference
    ):
        await delete_binding(writer, binding)
    if not terminating(namespace):
        await writer.delete(namespace)
