"""Create, update and delete a server's webhook configurations, APIServices and CRD conversion settings."""

from dataclasses import dataclass
from typing import Any

from platformkit.client import Client
from platformkit.crd import definition
from platformkit.errors import Refused
from platformkit.model import Change, ChangeSet, Kind, Manifest
from platformkit.model.kinds import CRDS, SECRETS, SERVICES
from platformkit.serving import registration
from platformkit.serving.admission.webhooks import Webhook
from platformkit.serving.aggregation.api import AggregatedApi
from platformkit.serving.conversion.hub import Conversion
from platformkit.serving.registration import API_SERVICES, MUTATING, VALIDATING, Address

KindAndName = tuple[Kind, str]


@dataclass
class Registrar:
    address: Address
    host: str | None
    webhooks: list[Webhook[Any]]
    conversions: list[Conversion[Any]]
    apis: list[AggregatedApi[Any]]

    @property
    def configurations(self) -> list[KindAndName]:
        return [(kind, self.address.cluster_name) for kind in (MUTATING, VALIDATING)]

    @property
    def api_services(self) -> list[KindAndName]:
        return sorted({(API_SERVICES, registration.api_service_name(api.where)) for api in self.apis}, key=str)

    @property
    def crds(self) -> list[KindAndName]:
        return [(CRDS, str(conversion.hub.resource_kind)) for conversion in self.conversions]

    def definitions(self) -> list[Manifest]:
        """The CRDs to deploy. They leave out the caBundle, so applying them again keeps the server's."""
        blocks = [registration.conversion_block(self.address, each.path, b"") for each in self.conversions]
        for block in blocks:
            del block["webhook"]["clientConfig"]["caBundle"]
        return [
            definition(*each.versions, conversion=block) for each, block in zip(self.conversions, blocks, strict=True)
        ]

    async def check(self, client: Client) -> None:
        """Before any write, refuse if the Service is missing or an object belongs to someone else."""
        address = self.address
        if not self.host and not await self._find(client, SERVICES, address.name):
            raise Refused(
                f"there is no Service {address.namespace}/{address.name} for the API server to call; "
                "apply what the program's `manifests` command prints, or pass host= when it runs outside the cluster"
            )
        for manifest in self._desired(b""):
            kind = await client.resolve(manifest)
            name = manifest["metadata"]["name"]
            if (live := await self._find(client, kind, name)) and not address.owns(live):
                raise Refused(
                    f'the {kind.kind} "{name}" exists and was not made by the server '
                    f"{address.namespace}/{address.name}; use another name or group, or delete it"
                )
        for conversion, (kind, name) in zip(self.conversions, self.crds, strict=True):
            live = await self._find(client, kind, name)
            known = {version.resource_kind.version for version in conversion.versions}
            if live and (unknown := [v["name"] for v in live["spec"]["versions"] if v["name"] not in known]):
                raise Refused(f"the CRD {name} has version {unknown[0]}, which this server cannot convert; add a Spoke")

    async def published_bundle(self, client: Client) -> bytes:
        """The CA bundles that are now registered in the cluster."""
        found = [await self._find(client, *named) for named in (*self.configurations, *self.api_services, *self.crds)]
        return b"".join(registration.bundle_in(live) for live in found if live)

    async def publish(self, client: Client, bundle: bytes, *, first: bool) -> None:
        desired = self._desired(bundle)
        for conversion, (kind, name) in zip(self.conversions, self.crds, strict=True):
            block = registration.conversion_block(self.address, conversion.path, bundle)
            if live := await client.find(kind, name):
                # Only this block. Which versions exist, and which is stored, is for `crd apply` to change.
                if live["spec"].get("conversion") != block:
                    await client.update(kind, name, _set_conversion(block))
            elif first:
                desired.append(definition(*conversion.versions, conversion=block))
        for manifest in desired:
            await client.apply(manifest, field_manager="platformkit-serving", force=True)
        if first:  # a configuration left by an earlier release would fail every request
            kept = {manifest["kind"] for manifest in desired}
            await self.remove(client, [named for named in self.configurations if named[0].kind not in kept])

    async def remove(self, client: Client, objects: list[KindAndName]) -> ChangeSet:
        changes = ChangeSet()
        for kind, name in objects:
            if (live := await self._find(client, kind, name)) and self.address.owns(live):
                await client.delete(kind, name, namespace=self.address.namespace, uid=live["metadata"]["uid"])
                live.pop("data", None)  # keep the Secret's keys out of the result
                changes.changes.append(Change.of("deleted", live, None))
        return changes

    async def remove_all(self, client: Client) -> ChangeSet:
        own = [(SECRETS, self.address.secret), (SERVICES, self.address.name)]
        return await self.remove(client, [*self.configurations, *self.api_services, *own])

    def _desired(self, bundle: bytes) -> list[Manifest]:
        desired = [registration.external_service(self.address, self.host)] if self.host else []
        for kind in (MUTATING, VALIDATING):
            if webhooks := [webhook for webhook in self.webhooks if webhook.mutating == (kind is MUTATING)]:
                desired.append(registration.webhook_configuration(self.address, kind, webhooks, bundle))
        versions = {api.where.api_version: api.where for api in self.apis}
        return desired + [registration.api_service(self.address, kind, bundle) for kind in versions.values()]

    async def _find(self, client: Client, kind: Kind, name: str) -> Manifest | None:
        return await client.find(kind, name, namespace=self.address.namespace)


def _set_conversion(block: Manifest) -> Any:
    return lambda crd: crd["spec"].update(conversion=block)
