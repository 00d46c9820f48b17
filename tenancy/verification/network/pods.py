"""The server, Service and client that one namespace gets. Pure.

Each pod belongs to a Job, so that the cluster ends and removes it if we are killed, even one that was never scheduled.
A server outlives every client, so no client sends to an address that was given back.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from platformkit.model import Manifest
from platformkit.model.metadata import annotation
from platformkit.nodes.settings import NodePool
from tenancy.api.names import GROUP
from tenancy.guards import samples
from tenancy.planning.own_pools import on_pools

DEFAULT_IMAGE = "busybox:1.37"
PORT = 8080
CONTAINER = "main"
RUN_LABEL = f"{GROUP}/network-check"
ROLE_LABEL = f"{GROUP}/network-check-role"
COMPUTE = {"cpu": "50m", "memory": "32Mi", "ephemeral-storage": "16Mi"}
_NOBODY = 65534

Role = Literal["server", "client"]

# Both use only what sh has built in. `read -t` is the pause: stdin is open, and stays silent.
_SERVER = f"""\
trap exit TERM
for program in httpd nc; do command -v $program >/dev/null || {{ echo "$program: not found"; exit 127; }}; done
httpd -p {PORT} -h /www || exit
read -t "$1" _
"""
# Each argument is ADDRESS=PAGE. A line of output is a round: ADDRESS=reached, silent or foreign for each argument.
# An address that answers with another page is someone else's, and is left alone from then on.
_CLIENT = rf"""trap exit TERM
fetch() {{
    case " $results " in *" $1=foreign "*) echo "$1=foreign"; return ;; esac
    case $(printf 'GET / HTTP/1.0\r\n\r\n' | nc -w 2 "$1" {PORT} 2>/dev/null) in
    *"$2"*) echo "$1=reached" ;;
    "") echo "$1=silent" ;;
    *) echo "$1=foreign" ;;
    esac
}}
while :; do
    results=$(for target; do fetch "${{target%=*}}" "${{target#*=}}" & done; wait)
    results=$(echo $results)
    echo "round $results end"
    read -t 1 _
done
"""


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    start: int = 90
    """For the servers to start, and again for the clients."""
    catch_up: int = 45
    """For the network plugin to learn of the new pods."""
    stuck: int = 15
    """For an image that was not pulled, or a pod that was not admitted, to be tried again."""

    def life(self, role: Role) -> int:
        client = self.start + self.catch_up + 15
        return client if role == "client" else self.start + client + 30


@dataclass(frozen=True, eq=False)
class Site:
    """A namespace that takes part in one run."""

    tenant: str | None
    """None for the platform's own namespace, which stands in when there is no second tenant."""
    namespace_object: Manifest
    run: str
    image: str
    always_pull: bool
    pools: tuple[NodePool, ...]
    compute: dict[str, str]
    timing: Timing

    @property
    def namespace(self) -> str:
        return str(self.namespace_object["metadata"]["name"])

    @property
    def user(self) -> int:
        """Not root, which a BusyBox image runs as. OpenShift admits only the namespace's own range of users."""
        first = re.match(r"[1-9][0-9]*", annotation(self.namespace_object, "openshift.io/sa.scc.uid-range") or "")
        return int(first[0]) if first else _NOBODY

    def name(self, role: Role) -> str:
        return f"network-check-{self.run}-{role}"

    def job(self, role: Role, targets: Sequence[str] = ()) -> Manifest:
        spec = {
            "backoffLimit": 0,
            "activeDeadlineSeconds": self.timing.life(role),
            # Long enough for us to read why it failed.
            "ttlSecondsAfterFinished": self.timing.stuck,
            "template": {"metadata": {"labels": self._labels(role)}, "spec": self.pod(role, targets)["spec"]},
        }
        return self._object("batch/v1", "Job", role, spec)

    def service(self, job: Manifest | None = None) -> Manifest:
        spec = {"selector": self._labels("server"), "ports": [{"port": PORT}], "ipFamilyPolicy": "PreferDualStack"}
        service = self._object("v1", "Service", "server", spec)
        if job:
            owner = {
                "apiVersion": "batch/v1",
                "kind": "Job",
                "name": self.name("server"),
                "uid": job["metadata"]["uid"],
            }
            service["metadata"]["ownerReferences"] = [owner]
        return service

    def pod(self, role: Role, targets: Sequence[str] = ()) -> Manifest:
        life = self.timing.life(role)
        main = samples.container(
            name=CONTAINER,
            image=self.image,
            imagePullPolicy="Always" if self.always_pull else "IfNotPresent",
            command=["sh", "-c", *([_SERVER, role, str(life)] if role == "server" else [_CLIENT, role, *targets])],
            stdin=True,
            resources={"requests": self.compute, "limits": self.compute},
            terminationMessagePolicy="FallbackToLogsOnError",
        )
        main["securityContext"]["readOnlyRootFilesystem"] = True
        spec = samples.pod()["spec"] | {
            "containers": [main],
            "restartPolicy": "Never",
            "activeDeadlineSeconds": life,
            "terminationGracePeriodSeconds": 1,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "os": {"name": "linux"},
            "nodeSelector": {"kubernetes.io/os": "linux"},
        }
        spec["securityContext"]["runAsUser"] = self.user
        if role == "server":
            # Its page is its own uid, which no other pod would answer with.
            page = {"path": "index.html", "fieldRef": {"fieldPath": "metadata.uid"}}
            spec["volumes"] = [{"name": "page", "downwardAPI": {"items": [page]}}]
            main["volumeMounts"] = [{"name": "page", "mountPath": "/www"}]
        else:
            # Away from its server, so that the control also shows that packets get from node to node.
            term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": self._labels("server")}}
            preferred = [{"weight": 100, "podAffinityTerm": term}]
            spec["affinity"] = {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}
        return self._object("v1", "Pod", role, on_pools(spec, self.pools))

    def _labels(self, role: Role) -> dict[str, str]:
        return {RUN_LABEL: self.run, ROLE_LABEL: role}

    def _object(self, api_version: str, kind: str, role: Role, spec: Manifest) -> Manifest:
        metadata = {"name": self.name(role), "namespace": self.namespace, "labels": self._labels(role)}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}
