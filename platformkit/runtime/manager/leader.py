"""Leader election on a Lease, by client-go's rules. No two machines' clocks are ever compared."""

import asyncio
import math
import random
import secrets
import socket
import time
from datetime import UTC, datetime

from platformkit import telemetry
from platformkit.client import AlreadyExists, Client, Conflict
from platformkit.errors import PlatformkitError
from platformkit.model import Manifest
from platformkit.model.kinds import LEASES
from platformkit.model.patch import at_version
from platformkit.runtime.errors import LeadershipLost

log = telemetry.get_logger(__name__)


def _clock() -> float:
    """Counts a suspended machine's time too, where the system can."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class Election:
    def __init__(self, client: Client, name: str, namespace: str, seconds: float) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(6)}"
        self.problem: str | None = None
        self._client = client
        self._name = name
        self._namespace = namespace
        self._seconds = seconds
        # Others wait for the whole lease, so a write begun in time has the last third to land.
        self._term = seconds * 2 / 3
        self._pause = seconds / 7.5
        self._until = -math.inf
        self._seen: tuple[Manifest, float] = ({}, 0)

    @property
    def leading(self) -> bool:
        return _clock() < self._until

    def check(self) -> None:
        if not self.leading:
            raise LeadershipLost(
                f"the lease {self._namespace}/{self._name} was not renewed in time; stopping, as another may lead"
            )

    async def win(self) -> None:
        while not await self._try(self._term):
            await asyncio.sleep(self._pause * random.uniform(1, 1.2))
        log.info("elected leader", lease=f"{self._namespace}/{self._name}", identity=self.identity)

    async def hold(self) -> None:
        """Renew until cancelled, or raise LeadershipLost."""
        while True:
            await asyncio.sleep(min(self._pause, self._until - _clock()))
            self.check()
            await self._try(min(self._until - _clock(), self._term / 2))

    async def release(self) -> None:
        """Let the next replica lead at once."""
        if not self.leading:
            return
        self._until = -math.inf

        def vacate(lease: Manifest) -> None:
            if lease["spec"].get("holderIdentity") == self.identity:
                lease["spec"] |= {"holderIdentity": "", "leaseDurationSeconds": 1}

        try:
            async with asyncio.timeout(3):
                await self._client.update(LEASES, self._name, vacate, namespace=self._namespace)
        except (PlatformkitError, TimeoutError) as error:
            log.warning("the lease was not released, and will expire", cause=str(error))

    async def _try(self, seconds: float) -> bool:
        began = _clock()
        try:
            async with asyncio.timeout(seconds):
                won = await self._claim()
        except (Conflict, AlreadyExists):
            return False
        except (PlatformkitError, TimeoutError) as error:
            problem = f"cannot use the lease {self._namespace}/{self._name}: {str(error) or 'no answer in time'}"
            if not self.problem:
                log.warning(problem)
            self.problem = problem
            return False
        self.problem = None
        self._until = began + self._term if won else -math.inf
        return won and self.leading

    async def _claim(self) -> bool:
        lease = await self._client.find(LEASES, self._name, namespace=self._namespace)
        spec = (lease or {}).get("spec", {})
        if lease and spec != self._seen[0]:
            self._seen = (spec, _clock())
        # If the Lease was deleted, the holder that we last saw still believes in it.
        last, since = self._seen
        taken = last.get("holderIdentity") not in (None, "", self.identity)
        if taken and _clock() < since + last.get("leaseDurationSeconds", self._seconds):
            return False
        moment = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        claim = {"holderIdentity": self.identity, "leaseDurationSeconds": math.ceil(self._seconds), "renewTime": moment}
        if spec.get("holderIdentity") != self.identity:
            claim |= {"acquireTime": moment, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        if lease:
            patch = at_version(lease, {"spec": claim})
            lease = await self._client.patch(LEASES, self._name, patch, namespace=self._namespace)
        else:
            metadata = {"name": self._name, "namespace": self._namespace}
            body: Manifest = {"apiVersion": LEASES.api_version, "kind": "Lease", "metadata": metadata, "spec": claim}
            lease = await self._client.create(body)
        self._seen = (lease["spec"], _clock())
        return True
