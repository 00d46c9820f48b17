"""Objects of a namespace's own team that have our names, and that adopting it would overwrite."""

from platformkit.client import Client
from platformkit.client.batch import each
from platformkit.model import Manifest
from tenancy.api import names
from tenancy.planning.observed import MANAGED_KINDS


async def why_names_clash(client: Client, namespace: str) -> str | None:
    theirs = f"!{names.MANAGED_LABEL}"
    lists = await each(
        lambda kind: client.list(kind, namespace=namespace, labels=theirs, transform=_if_reserved), MANAGED_KINDS
    )
    if not (found := [obj["name"] for one in lists for obj in one]):
        return None
    return f'namespace "{namespace}" has its own {", ".join(found[:5])}, and such names are reserved; rename it first'


def _if_reserved(obj: Manifest) -> Manifest | None:
    name = obj["metadata"]["name"]
    is_reserved = name == names.OBJECT_NAME or name.startswith(f"{names.OBJECT_NAME}-")
    return {"name": f"{obj['kind']} {name[:253]}"} if is_reserved else None
