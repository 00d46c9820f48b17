"""A controller in a process of its own. A Gadget with a note waits until the file of that name exists."""

import asyncio
from pathlib import Path

from platformkit import ConfigMap, Controller, Manager
from tests.runtime.kinds import Gadget, with_map


async def reconcile(gadget, ctx):
    if gadget.spec.note:
        Path(f"{gadget.spec.note}.waiting").touch()
        while not Path(gadget.spec.note).exists():
            await asyncio.sleep(0.02)
    await with_map(gadget, ctx)


Manager(Controller(Gadget, reconcile, owns=[ConfigMap])).main()
