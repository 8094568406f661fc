"""What works and what does not, for `/ready`, the metrics and the log."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from aiohttp import web

from stream_app.config.delivery import MetricsSettings
from stream_app.errors import StancewatchError
from stream_app.metrics import CONTENT_TYPE, Metrics

log = logging.getLogger(__name__)

_MOST_WORKERS = 32  # on one machine with the default port


def pauses() -> Iterator[float]:
    """Seconds to wait between attempts on a service that is down."""
    yield from (0.25, 0.5, 1, 2)
    while True:
        yield 4


class Health:
    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self.problems: dict[str, str] = {}
        for component in ("kafka", "triton", "group"):
            self.problems[component] = "starting"
            metrics.set_ready(component, False)

    def works(self, component: str) -> None:
        if self.problems.pop(component, None):
            log.info("%s is ready", component)
            self._metrics.set_ready(component, True)

    def waits(self, component: str, reason: str) -> None:
        self.problems[component] = reason
        self._metrics.set_ready(component, False)

    def fails(self, component: str, reason: str) -> None:
        if self.problems.get(component) != reason:
            log.warning(reason)
        self.waits(component, reason)
        self._metrics.count_retry(component)

    @asynccontextmanager
    async def served(self, settings: MetricsSettings) -> AsyncIterator[None]:
        """Serve `/metrics`, `/ready`, and `/live`, which answers as long as the event loop turns."""

        async def metrics(_: web.Request) -> web.Response:
            return web.Response(body=self._metrics.render(), headers={"Content-Type": CONTENT_TYPE})

        async def ready(_: web.Request) -> web.Response:
            body = {"ready": not self.problems, "problems": self.problems}
            return web.json_response(body, status=503 if self.problems else 200)

        async def live(_: web.Request) -> web.Response:
            return web.json_response({"live": True})

        app = web.Application()
        app.add_routes([web.get("/metrics", metrics), web.get("/ready", ready), web.get("/live", live)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await _listen(runner, settings)
        log.info("serving /metrics, /ready and /live on %s:%d", *runner.addresses[0][:2])
        try:
            yield
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: MetricsSettings) -> None:
    """Unless a port was asked for, more workers on one machine take the ports after the default."""
    for port in range(settings.port, settings.port + (1 if "port" in settings.model_fields_set else _MOST_WORKERS)):
        try:
            await web.TCPSite(runner, settings.host, port).start()
            return
        except OSError as error:
            reason = error.strerror
    raise StancewatchError(
        f"cannot serve metrics on {settings.host}:{settings.port} ({reason}): change metrics.host or metrics.port"
    )
