"""The worker from start to exit."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from stream_app.config import Settings
from stream_app.enrich import Enricher, Model
from stream_app.kafka.clients import KafkaUnreachable
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.metrics import Metrics
from stream_app.notify import Notifier
from stream_app.triton.backend import TritonBackend
from stream_app.worker.aggregation import Aggregation
from stream_app.worker.app import App
from stream_app.worker.broker import Broker
from stream_app.worker.enrichment import Enrichment
from stream_app.worker.health import Health, pauses
from stream_app.worker.reload import watch_targets
from stream_app.worker.scoring import Scorer
from stream_app.worker.watermark import Partition

log = logging.getLogger(__name__)

_BATCHES_IN_HAND = 2  # one is parsed or written while Triton works on the other
_TRITON_CHECK_SECONDS = 5


class Daemon:
    """Make it inside its event loop. `reread` gives the settings as the configuration `file` now has them."""

    def __init__(self, settings: Settings, file: Path | None, reread: Callable[[], Settings]) -> None:
        self._settings, self._file, self._reread = settings, file, reread
        self._model, self._topics = Model.of(settings), Topics(settings.kafka)
        self._metrics = Metrics(settings)
        self._metrics.set_model(self._model.version)
        self._health = Health(self._metrics)
        self._broker = Broker(settings.kafka)
        triton = TritonBackend(settings.triton, self._model)
        self._scorer = Scorer(Enricher(self._model), triton, self._topics, self._metrics, self._health)
        self._enrichment = Enrichment(settings, self._scorer, self._broker, self._metrics)
        self._notifier = Notifier(settings.notify, self._metrics)

    async def run(self) -> None:
        """Work until SIGTERM or SIGINT, or raise what made that impossible."""
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with self._health.served(self._settings.metrics), AsyncExitStack() as closing:
            await _first_of(asyncio.create_task(self._work(closing)), asyncio.create_task(stop.wait()))
            self._health.waits("group", "stopping")
        log.info("stopped")

    async def _work(self, closing: AsyncExitStack) -> None:
        await self._scorer.wait_for_triton(refuse_other_weights=True)  # before taking other workers' partitions
        inputs = await self._wait_for_kafka()
        await self._broker.start()
        app = App(self._settings.kafka)
        table = app.raw_table(self._topics.changelog)
        aggregation = Aggregation(
            self._settings, self._model, table, inputs, self._broker, self._metrics, self._notifier
        )
        app.batch_agent(self._enrichment.handle, self._topics.inputs, concurrency=_BATCHES_IN_HAND)
        app.batch_agent(aggregation.handle, [self._topics.mentions], concurrency=1)
        app.on_release.append(aggregation.release)
        await closing.enter_async_context(app.running())
        watches = [self._watch_kafka(app, inputs), self._watch_triton()]
        if self._file:
            watches.append(watch_targets([self._enrichment.watch, aggregation.watch], self._file, self._reread))
        await _first_of(asyncio.shield(app.failure), *map(asyncio.create_task, watches))

    async def _wait_for_kafka(self) -> list[Partition]:
        pause = pauses()
        while True:
            try:
                return list(await asyncio.to_thread(ensure_topics, self._settings.kafka))
            except KafkaUnreachable as error:
                self._health.fails("kafka", str(error))
                await asyncio.sleep(next(pause))

    async def _watch_kafka(self, app: App, inputs: list[Partition]) -> None:
        while True:
            tenure = app.tenure
            if tenure and tenure.recovered:
                self._health.works("group")
            else:
                self._health.waits("group", "rebalancing")
            finished = tenure.finished if tenure else {}
            ends = await self._broker.end_offsets({*inputs, *finished})
            if ends is None:
                self._health.fails("kafka", f"Kafka at {self._settings.kafka.bootstrap} does not answer")
            else:
                self._health.works("kafka")
                self._metrics.set_lag({tp: max(0, ends[tp] - offset) for tp, offset in finished.items() if tp in ends})
            await asyncio.sleep(0.5)

    async def _watch_triton(self) -> None:
        while True:
            await asyncio.sleep(_TRITON_CHECK_SECONDS)
            await self._scorer.wait_for_triton()


async def _first_of(*futures: asyncio.Future) -> None:
    """Wait for one to end or raise, and cancel the others."""
    try:
        done, _ = await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for future in futures:
            future.cancel()
