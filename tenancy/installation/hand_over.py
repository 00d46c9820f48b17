"""Finish the move of an install from `platformkit install` to Helm or GitOps."""

from platformkit.client import Client
from platformkit.errors import Refused
from platformkit.model import ChangeSet
from tenancy.api.platform import Platform
from tenancy.installation import gitops
from tenancy.installation.install import comes_from_git, ensure_installed, installed
from tenancy.installation.uninstall import ADDON_KINDS, addons_of
from tenancy.reconcile.writer import Writer


async def hand_over(client: Client, *, dry_run: bool = False) -> ChangeSet:
    """Leave the tool that now writes the install as the only manager of its fields."""
    if not comes_from_git(await installed(client)):
        raise Refused("neither Helm nor GitOps has taken this install over yet; install the chart or sync first")
    await ensure_installed(client, dry_run=True)  # refuses another release, and a sync that is not finished
    # An apply keeps the list items that only an older release wrote, such as a policy's variables.
    changes = await ensure_installed(client, dry_run=dry_run, force=True)
    objects = await installed(client)
    for kind in ADDON_KINDS:
        objects += await addons_of(client, kind)
    objects += await client.list(Platform.resource_kind)
    writer = Writer(client, dry_run=dry_run)
    for live in filter(gitops.is_in_git, objects):
        if (managers := gitops.without_earlier_managers(live)) != live["metadata"].get("managedFields", []):
            await writer.patch(live, {"metadata": {"managedFields": managers}})
    changes.extend(writer.result)
    return changes
