"""The HTTP server, on its own thread and event loop."""

import asyncio
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from aiohttp import web

from stream_app.config import Settings
from stream_app.errors import StancewatchError
from stream_app.metrics import CONTENT_TYPE, Metrics
from stream_app.page.api import Api, json_errors
from stream_app.page.assets import static_files
from stream_app.page.guard import Guard, add_security_headers
from stream_app.page.jobs import Jobs
from stream_app.store.database import connect

_MAX_BODY_BYTES = 64 * 1024
_SHUTDOWN_S = 1


class PageServer:
    def __init__(self, store_path: Path, settings: Settings, metrics: Metrics | None) -> None:
        self._settings = settings.page
        self._metrics = metrics
        self._files = static_files()
        guard, jobs = Guard(settings.page), Jobs(store_path, settings)
        connect(store_path).close()  # a store that cannot be used fails here, not in the browser
        app = web.Application(middlewares=[json_errors, guard.check], client_max_size=_MAX_BODY_BYTES)
        app.add_routes(Api(store_path, settings, jobs).routes())
        app.router.add_post("/api/session", guard.open_session)
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._render_metrics)
        app.router.add_get("/{name:.*}", self._static)
        app.on_response_prepare.append(add_security_headers)
        app.on_cleanup.append(jobs.stop)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_S)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="page", daemon=True)

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._settings.host, self._settings.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self._runner.addresses[0][1]}"

    def start(self) -> None:
        host, port = self._settings.host, self._settings.port
        self._thread.start()
        self._await(self._runner.setup())
        try:
            self._await(web.TCPSite(self._runner, host, port).start())
        except OSError as error:
            raise StancewatchError(
                f"cannot serve the page on {host}:{port}: {error.strerror}. Choose another --port, or 0 for any"
            ) from None

    def stop(self) -> None:
        self._await(self._runner.cleanup())
        self._await(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _await(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _health(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _render_metrics(self, request: web.Request) -> web.Response:
        if self._metrics is None:
            raise web.HTTPNotFound(text="this process runs no pipeline: scrape the workers")
        return web.Response(body=await asyncio.to_thread(self._metrics.render), headers={"Content-Type": CONTENT_TYPE})

    async def _static(self, request: web.Request) -> web.Response:
        file = self._files.get(request.match_info["name"] or "index.html")
        if file is None:
            raise web.HTTPNotFound(text="no such address")
        return web.Response(text=file.text, content_type=file.content_type)
