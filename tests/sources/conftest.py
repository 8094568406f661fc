import asyncio
import threading
import time
from types import SimpleNamespace

import pytest
from aiohttp import web


class LocalService:
    """Answers each path's requests with its scripted handlers in turn, and keeps the requests."""

    def __init__(self):
        self.host = None
        self.script = {}
        self.requests = []

    async def answer(self, request):
        self.requests.append(request)
        handlers = self.script.get(request.path)
        return await handlers.pop(0)(request) if handlers else web.Response(status=404)

    def queries(self, path):
        return [dict(request.query) for request in self.requests if request.path == path]


@pytest.fixture
def service(monkeypatch):
    for variable in ("X_BEARER_TOKEN", "MASTODON_ACCESS_TOKEN", "WEIBO_ACCESS_TOKEN"):
        monkeypatch.setenv(variable, "test-token")
    service, loop = LocalService(), asyncio.new_event_loop()

    async def start():
        runner = web.ServerRunner(web.Server(service.answer, handler_cancellation=True), shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    runner = loop.run_until_complete(start())
    service.host = f"127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield service
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the live sources would have slept."""
    pauses = []
    for module in ("stream_app.sources.live", "stream_app.sources.live.weibo"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(time=time.time, sleep=pauses.append))
    return pauses
