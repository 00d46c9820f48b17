"""What the schema cannot say. Both webhooks get v1, whichever version the user wrote."""

import re

from platformkit import Refused
from platformkit.model import parse_quantity
from platformkit.serving import Admission

from .api import MySQLCluster

CURRENT_VERSION = "8.4"


async def pin_version(cluster: MySQLCluster, admission: Admission[MySQLCluster]) -> None:
    """A default in the schema would upgrade databases whenever a new operator changed it."""
    if cluster.spec.version is None:
        cluster.spec.version = (admission.old and admission.old.spec.version) or CURRENT_VERSION


async def protect_data(cluster: MySQLCluster, admission: Admission[MySQLCluster]) -> None:
    new = cluster.spec
    if admission.old is None:
        # A StatefulSet adds 11 characters to its name in a label. With no `--`, no cluster has another's Service.
        if not re.fullmatch("(?!.*--)[a-z][-a-z0-9]{0,51}", cluster.name):
            raise Refused("a name starts with a letter, and has at most 52 letters, digits and single dashes")
        return
    old = admission.old.spec
    if old.version and new.version and _release(new.version) < _release(old.version):
        raise Refused(f"MySQL {new.version} cannot read the data of {old.version}; restore a dump into a new cluster")
    same_size = parse_quantity(new.storage.size) == parse_quantity(old.storage.size)
    if not same_size or new.storage.class_name != old.storage.class_name:
        raise Refused("the size and class of storage cannot change; edit the PersistentVolumeClaims instead")
    if new.replicas < old.replicas:
        admission.warn("the volumes of removed replicas are kept, and still count against the namespace's quota")


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
