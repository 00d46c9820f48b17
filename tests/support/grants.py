"""Bindings that last for one block, and scripts that ask about them."""

import contextlib
import os
import subprocess

from rbac import Question, Subject, review
from rbac.access import spell_out
from tests.support.waiting import eventually, unique

RBAC = "rbac.authorization.k8s.io"


def rule(verb, resource, group="", names=None):
    return {"verbs": [verb], "apiGroups": [group], "resources": [resource], "resourceNames": names}


@contextlib.asynccontextmanager
async def granted(client, members, rules, namespace=None):
    """Yields the binding as `verify` names it, once the server's authorizer knows of it."""
    name, scope, subjects = unique("stray"), "" if namespace else "Cluster", [Subject.parse(text) for text in members]
    head = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": name, "namespace": namespace}}
    role = head | {"kind": f"{scope}Role", "rules": rules}
    binding = head | {
        "kind": f"{scope}RoleBinding",
        "roleRef": {"apiGroup": RBAC, "kind": role["kind"], "name": name},
        "subjects": [subject.to_manifest() for subject in subjects],
    }

    async def in_force():
        (answer,) = await review(client, [Question(subjects[0], next(spell_out(rules)), namespace)])
        return answer.allowed

    async def revoked():
        (answer,) = await review(client, [Question(subjects[0], next(spell_out(rules)), namespace)])
        return name not in answer.reason

    try:
        await client.create(role)
        await client.create(binding)
        await eventually(in_force)
        yield "/".join(filter(None, (binding["kind"], namespace, name)))
    finally:
        for manifest in (binding, role):
            await client.delete(await client.resolve(manifest), name, namespace=namespace)
        await eventually(revoked)


def run_script(script, sandbox, folder, env=None):
    (folder / "audit.sh").write_text(script, encoding="utf-8")
    environment = os.environ | sandbox.environment() | (env or {})
    return subprocess.run(["sh", "audit.sh"], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
