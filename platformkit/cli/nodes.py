"""`platformkit nodes`."""

from typing import TYPE_CHECKING

import click

from platformkit.cli import output
from platformkit.cli.options import command, connect, dry_run_option, group

if TYPE_CHECKING:
    from platformkit.nodes.marks import NodePlan


@group("nodes")
def commands() -> None:
    """Sort nodes into GPU tiers. The tiers are set in the Platform object."""


COMMANDS = [commands]


@command(commands, "list")
@click.option(
    "-f",
    "--filename",
    "files",
    metavar="FILE",
    multiple=True,
    help="Read Nodes, and any ResourceSlices and Platform, as kubectl prints them, in place of a cluster; - is stdin.",
)
async def list_nodes(files: tuple[str, ...]) -> None:
    """Show each node's card, memory and tier, and why."""
    from tenancy.operations.nodes import plan_nodes, plan_nodes_in_files

    if files:
        plans = plan_nodes_in_files(files)
    else:
        async with connect() as client:
            plans = await plan_nodes(client)
    if output.structured({"nodes": plans}):
        return
    if not plans:
        output.note("there are no nodes")
        return
    output.table([("NAME", "CARD", "VRAM", "TIER", "WHY"), *(row for plan in plans for row in _rows(plan))])
    if not files and (behind := sum(bool(plan.patch) for plan in plans)):
        output.note(f"labels are out of date on {behind} of {len(plans)} nodes; `platformkit nodes label` writes them")


def _rows(plan: "NodePlan") -> list[tuple[str, ...]]:
    """One for each sort of card."""
    cards = [(one.card, one.vram_gib, one.tier, f"{one.count} by DRA; {one.why}") for one in plan.dra]
    if plan.gpu and not plan.is_only_dra:
        cards.insert(0, (plan.gpu.card, plan.gpu.vram_gib, plan.gpu.tier, plan.gpu.why))
    rows: list[tuple[str, ...]] = [
        (plan.name, card or "unknown", f"{gib}g" if gib else "-", tier or "-", why) for card, gib, tier, why in cards
    ]
    return rows or [(plan.name, "-", "-", "-", "no label shows a GPU")]


@command(commands, "label")
@click.option(
    "--taint/--no-taint",
    default=None,
    help="Taint GPU nodes, or stop. The choice is stored in the Platform object, where the controller reads it.",
)
@dry_run_option
async def label(taint: bool | None, dry_run: bool) -> None:
    """Write the tier and memory labels, and those of the Platform's nodeLabels."""
    from tenancy.operations.nodes import relabel

    async with connect() as client:
        plans = await output.waiting("Labelling", relabel(client, taint=taint, dry_run=dry_run))
    for plan in plans:
        if plan.gpu and not plan.gpu.tier and not plan.is_only_dra:
            output.note(f"warning: {plan.name} has no tier: {plan.gpu.why}")
        for cards in plan.out_of_reach:
            output.note(f"warning: {plan.name} has {cards.count} {cards.card or 'cards'} in no tier: {cards.why}")
    if output.structured({"nodes": plans}):
        return
    changed = [plan for plan in plans if plan.changes.labels or plan.changes.taints]
    for plan in changed:
        # As `kubectl label` and `kubectl taint` spell them.
        edits = [f"{key}-" if value is None else f"{key}={value}" for key, value in plan.changes.labels.items()]
        edits += [f"{key}:NoSchedule{'' if added else '-'}" for key, added in plan.changes.taints.items()]
        output.line(f"{plan.name}: {' '.join(edits)}{' (dry run)' if dry_run else ''}")
    if not changed:
        output.line("nothing to change")
