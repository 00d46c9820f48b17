import asyncio

from platformkit.console import server


async def test_a_request_that_outlasts_a_stop_is_told_so(monkeypatch):
    monkeypatch.setattr(server, "GRACE_SECONDS", 0)
    begun, sent = asyncio.Event(), asyncio.Queue()

    async def endless(scope, receive, send):
        begun.set()
        await asyncio.Event().wait()

    app = server.Draining(endless)
    request = asyncio.create_task(app({"type": "http"}, None, sent.put))
    await begun.wait()
    app.drain()
    await request
    assert sent.get_nowait()["status"] == 503
    assert b"the service is stopping" in sent.get_nowait()["body"]
