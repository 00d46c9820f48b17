"""The least that the Widget job can cost in Python: two watches and two writes an object, surviving no fault."""

import asyncio
import sys

import orjson

from tests.bench.rivals.connection import session

WIDGETS = f"/apis/bench.example.com/v1/namespaces/{sys.argv[1]}/widgets"
MAPS = f"/api/v1/namespaces/{sys.argv[1]}/configmaps"
known = {WIDGETS: {}, MAPS: {}}
todo, waiting, working = asyncio.Queue(), set(), set()


def wake(name):
    if name not in waiting and name not in working:
        todo.put_nowait(name)
    waiting.add(name)


def keep(url, obj):
    meta, old = obj["metadata"], known[url].get(obj["metadata"]["name"])
    if not old or int(old["metadata"]["resourceVersion"]) < int(meta["resourceVersion"]):
        known[url][meta["name"]] = obj
        wake(meta["name"])


async def send(api, method, url, body=None):
    media = {"Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json"}
    async with api.request(method, url, data=orjson.dumps(body) if body else None, headers=media) as reply:
        return orjson.loads(await reply.read())


async def load(api, url):
    listing = await send(api, "GET", url)
    for obj in listing["items"]:
        keep(url, obj)
    return listing["metadata"]["resourceVersion"]


async def follow(api, url, version):
    async with api.get(f"{url}?watch=true&resourceVersion={version}") as reply:
        async for line in reply.content:
            keep(url, orjson.loads(line)["object"])


async def converge(api, widget):
    meta, size = widget["metadata"], widget["spec"]["size"]
    name, data = meta["name"], {"size": str(size)}
    if name not in known[MAPS]:
        owner = {"apiVersion": widget["apiVersion"], "kind": "Widget", "name": name, "uid": meta["uid"]}
        keep(
            MAPS, await send(api, "POST", MAPS, {"metadata": {"name": name, "ownerReferences": [owner]}, "data": data})
        )
    elif known[MAPS][name]["data"] != data:
        keep(MAPS, await send(api, "PATCH", f"{MAPS}/{name}", {"data": data}))
    status = {"size": size, "observedGeneration": meta["generation"]}
    if widget.get("status") != status:
        keep(WIDGETS, await send(api, "PATCH", f"{WIDGETS}/{name}/status", {"status": status}))


async def work(api):
    while name := await todo.get():
        waiting.remove(name)
        working.add(name)
        if widget := known[WIDGETS].get(name):
            await converge(api, widget)
        working.remove(name)
        if name in waiting:
            todo.put_nowait(name)


async def main():
    async with session() as api:
        watches = [follow(api, url, await load(api, url)) for url in known]
        await asyncio.gather(*watches, *(work(api) for _ in range(16)))


if __name__ == "__main__":
    asyncio.run(main())
