"""A real cluster as the steps use it: the CLI, kubectl, the controller's process, and what can be seen from outside."""

import asyncio
import json
import os
import subprocess
from fractions import Fraction

from platformkit.client import WaitTimedOut
from platformkit.client.retries import attempts
from platformkit.model.kinds import NAMESPACES, QUOTAS
from platformkit.model.quantity import parse_quantity
from tests.support.commands import PLATFORMKIT
from tests.support.controller import controller_token
from tests.support.proxy import reset
from tests.support.tenants import may

BUSY = ("Provisioning", "Removing", "Failed")


class Cluster:
    def __init__(self, sandbox, client, folder, proxy=None):
        self.sandbox, self.client, self.folder, self.proxy = sandbox, client, folder, proxy
        self.controller = None
        self.uids = {}
        self.history = []

    async def cli(self, *arguments, by=None, refused=False, killed_at=None, input=""):
        """With `killed_at`, the command is first killed at that write, and then run again."""
        words = [PLATFORMKIT, *map(str, arguments), *(["--as", by] if by else [])]
        self.history.append(" ".join(["platformkit", *words[1:], input, f"(killed at {killed_at})" * bool(killed_at)]))
        was_killed = killed_at and await self._killed(words, input, killed_at)
        process = await self._start(words, self.sandbox.kubeconfig)
        output, errors = map(bytes.decode, await process.communicate(input.encode()))
        assert "Traceback" not in errors, errors
        # The killed run may have finished the work, so that there is nothing left to name.
        is_done = was_killed and any(words in errors for words in ("there is no tenant", "has no "))
        assert refused is None or is_done or bool(process.returncode) == refused, f"exit {process.returncode}: {errors}"
        return output

    async def _killed(self, words, input, at):
        process = await self._start(words, self.proxy.kubeconfig)
        before = len(self.proxy.writes)

        async def kill(*request):
            os.kill(process.pid, 9)
            return await reset(*request)

        self.proxy.inject(kill, when=lambda seen: seen.is_write and len(self.proxy.writes) - before >= at)
        await process.communicate(input.encode())
        self.proxy.heal()
        return True

    async def _start(self, words, kubeconfig):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return await asyncio.create_subprocess_exec(*words, env=os.environ | {"KUBECONFIG": str(kubeconfig)}, **pipes)

    async def kubectl(self, *arguments, by=None, refused=False, manifest=None):
        words = [*arguments, *(["--as", by] if by else []), *(["-f", "-"] if manifest else [])]
        text = json.dumps(manifest) if manifest else ""
        self.history.append(" ".join(["kubectl", *words, text]))
        done = await asyncio.to_thread(self.sandbox.kubectl, *words, input=text, check=False)
        assert bool(done.returncode) == refused, f"exit {done.returncode}: {done.stderr}"

    async def start_controller(self):
        """On the account that `install --controller` gives it."""
        self.history.append("(the controller starts)")
        config = json.loads(self.sandbox.kubectl("config", "view", "--raw", "--flatten", "-o", "json").stdout)
        for user in config["users"]:
            user["user"] = {"token": await controller_token(self.client)}
        (path := self.folder / "controller.json").write_text(json.dumps(config))
        with (self.folder / "controller.log").open("a") as log:
            self.controller = subprocess.Popen([PLATFORMKIT, "--kubeconfig", path, "controller"], stderr=log)

    def kill_controller(self):
        if self.controller:
            self.history.append("(the controller is killed)")
            self.controller.kill()
            self.controller.wait()
            self.controller = None

    async def role(self, person, namespace):
        if not await may(self.client, person, "list", "pods", namespace):
            return None
        if not await may(self.client, person, "get", "secrets", namespace):
            return "viewer"
        attributes = {"verb": "create", "group": "rbac.authorization.k8s.io", "resource": "rolebindings"}
        spec = {"user": person, "resourceAttributes": attributes | {"namespace": namespace}}
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec}
        return "owner" if (await self.client.create(review))["status"]["allowed"] else "developer"

    async def observe(self, suffix, people):
        """Of the namespaces whose names hold `suffix`. Who can do what is the authorizer's answer."""
        live = {one["metadata"]["name"]: one["metadata"] for one in await self.client.list(NAMESPACES)}
        live = {name: metadata for name, metadata in live.items() if suffix in name}
        quotas = await self.client.list(QUOTAS)
        pairs = [(name, person) for name in live for person in people]
        found = dict(zip(pairs, await asyncio.gather(*(self.role(who, name) for name, who in pairs)), strict=True))
        for name, metadata in live.items():
            limits = [one.get("status", {}).get("hard", {}) for one in quotas if one["metadata"]["namespace"] == name]
            cores = [parse_quantity(one["requests.cpu"]) for one in limits if "requests.cpu" in one]
            found[name, "tenant"] = metadata["labels"].get("platformkit.io/tenant")
            found[name, "cores"] = float(min(cores, default=Fraction())) if cores else None
            found[name, "ends"] = "platformkit.io/expires" in metadata.get("annotations", {})
            found[name, "admits pods"] = all(one.get("pods") != "0" for one in limits)
        return found, live

    async def agrees_with(self, model, suffix, timeout=60):
        """Wait until the cluster is at rest, and as the model says. No namespace may have been made anew."""
        expected, wrong = model.expected(), {}
        try:
            async for _ in attempts(timeout, "the cluster to be as the model says"):
                is_at_rest = await self._is_at_rest(model)
                found, live = await self.observe(suffix, model.people)
                wrong = {key: (want, found.get(key)) for key, want in expected.items() if found.get(key, "") != want}
                wrong |= dict.fromkeys(live.keys() - model.namespaces.keys(), ("gone", "there"))
                if not (is_at_rest and all(self._is_settled(model, *one) for one in live.items())):
                    wrong["at rest"] = (True, False)
                if not wrong:
                    break
        except WaitTimedOut:
            lines = (f"{key}: expected {want}, found {got}" for key, (want, got) in wrong.items())
            raise AssertionError("\n".join(lines)) from None
        uids = {name: metadata["uid"] for name, metadata in live.items()}
        assert [name for name, uid in uids.items() if self.uids.get(name, uid) != uid] == [], "it lost its data"
        self.uids = uids

    async def _is_at_rest(self, model):
        for tenant in await self.client.list("tenants.platformkit.io") if self.controller else ():
            name = tenant["metadata"]["name"]
            objects = [tenant]
            if name in model.tenants and model.tenants[name].is_served:
                for kind in ("subnamespaces", "memberships"):
                    objects += await self.client.list(f"{kind}.platformkit.io", namespace=name)
            for obj in objects:
                status = obj.get("status", {})
                reasons = [one["reason"] for one in status.get("conditions", ()) if one["type"] == "Ready"]
                if status.get("observedGeneration") != obj["metadata"]["generation"] or set(reasons) & set(BUSY):
                    return False
        return True

    def _is_settled(self, model, name, metadata):
        is_abandoned = metadata["labels"].get("platformkit.io/state") == "abandoned"
        is_noticed = (
            not self.controller or name not in model.namespaces or is_abandoned == model.namespaces[name].abandoned
        )
        return is_noticed and "platformkit.io/removal-started" not in metadata.get("annotations", {})
