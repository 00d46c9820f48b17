"""Finds any moment in which a tenant has less access, or fewer guards, than it had at the start."""

import asyncio
import contextlib
import itertools
import re

from platformkit.client import Forbidden, Invalid
from platformkit.model.kinds import CLUSTER_ROLES, ROLE_BINDINGS
from platformkit.model.metadata import key_of
from tenancy.guards.probes import send
from tests.support.waiting import eventually

_REFUSER = re.compile(r"(?<=ValidatingAdmissionPolicy ')[^']+|violates PodSecurity|exceeded quota")


async def refusal(caller, write, namespace):
    """Why the server refuses a dry run; empty if it admits it."""
    try:
        await send(caller, write, namespace)
    except (Forbidden, Invalid) as error:
        return error.message
    return ""


async def one_for_each_refuser(requests):
    """Of these arguments for `refusal`, the first that each policy refuses now; also Pod Security and the quota."""
    messages = await asyncio.gather(*itertools.starmap(refusal, requests))
    found = zip(map(_REFUSER.search, messages), requests, strict=True)
    return {refuser[0]: request for refuser, request in reversed(list(found)) if refuser}


@contextlib.asynccontextmanager
async def wrong_answers(refused, admitted):
    """Sends both maps of requests over and over. Yields a set that gets a line for each wrong answer."""
    wrong = set()
    ended = False

    async def send_all():
        requests = refused | admitted
        messages = await asyncio.gather(*itertools.starmap(refusal, requests.values()))
        for name, message in zip(requests, messages, strict=True):
            if bool(message) != (name in refused):
                wrong.add(f"{name}: {message or 'admitted'}")

    async def repeat():
        while not ended:
            await send_all()

    await send_all()
    task = asyncio.create_task(repeat())
    try:
        yield wrong
    finally:
        ended = True
        await task
    await send_all()


def _rights(objects, namespaces):
    """What RoleBindings grant through ClusterRoles."""
    return {
        (namespace, subject["name"], *right)
        for (_, namespace, _), binding in objects.items()
        if namespace in namespaces
        for rule in objects.get((CLUSTER_ROLES.kind, None, binding["roleRef"]["name"]), {}).get("rules") or ()
        for right in itertools.product(rule["verbs"], rule["apiGroups"], rule["resources"])
        for subject in binding.get("subjects", ())
    }


@contextlib.asynccontextmanager
async def lost_rights(client, namespaces):
    """Follows every version of the roles and bindings, so that no gap is too short to see.

    Yields a set that gets each (namespace, subject, verb, group, resource) that was ever missing.
    """
    kinds = (CLUSTER_ROLES, ROLE_BINDINGS)
    objects, synced, first, lost = {}, set(), set(), set()

    async def follow(kind):
        async for event in client.watch(kind):
            if event.type == "SYNCED":
                synced.add(kind)
            elif event.type == "DELETED":
                del objects[key_of(event.object)]
            else:
                objects[key_of(event.object)] = event.object
            if first:
                lost.update(first - _rights(objects, namespaces))

    async def has_seen_all():
        listed = [obj for kind in kinds for obj in await client.list(kind)]
        return {key_of(obj): obj for obj in listed} == objects

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(follow(kind)) for kind in kinds]
        await eventually(lambda: len(synced) == len(kinds))
        first |= _rights(objects, namespaces)
        assert {right[0] for right in first} == set(namespaces)
        yield lost
        await eventually(has_seen_all)
        for task in tasks:
            task.cancel()
