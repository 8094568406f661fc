"""`run`: open the folder, put the parts together, work until the input ends or a signal comes, and close."""

import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from stream_app.aggregate.mention import digest
from stream_app.config import Settings
from stream_app.embedded.checkpoint import AGGREGATES, ALERTS, REPORT, RUN_FILES, Checkpoint, Earlier, open_checkpoint
from stream_app.embedded.feed import Inputs
from stream_app.embedded.lanes import Lanes
from stream_app.embedded.pipeline import Pipeline
from stream_app.embedded.results import Audience, Results
from stream_app.embedded.terminal import Terminal
from stream_app.enrich import Model
from stream_app.errors import StancewatchError, UsageError
from stream_app.metrics import Metrics
from stream_app.notify import Notifier
from stream_app.page import serve_page
from stream_app.page.report import write_report
from stream_app.sources import is_live
from stream_app.store import STORE_FILE, Store
from stream_app.store.run_files import records

_NO_TARGETS = "there are no targets: give --target NAME or --config FILE, or a `target` in each row"


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    settings: Settings
    out: Path
    earlier: Earlier = None
    serve: bool = False


@dataclass
class Stop:
    requested: bool = False


def run_job(job: Job, terminal: Terminal) -> None:
    """With `serve`, it returns only on SIGTERM or Ctrl-C."""
    with ExitStack() as stack:
        stop = stack.enter_context(_stop_on_signals())
        _check(job)
        model, metrics = Model.of(job.settings, job.out / STORE_FILE), Metrics(job.settings)
        metrics.set_model(model.version)
        notifier, lanes = Notifier(job.settings.notify, metrics), Lanes(model)
        stack.callback(notifier.close, 0)
        checkpoint = stack.enter_context(open_checkpoint(job.out, _command_digest(job), job.earlier))
        if checkpoint.state.holds_work:
            terminal.say(f"Resuming the run in {job.out}")
        (job.out / REPORT).unlink(missing_ok=True)  # it could not follow a delete
        store = url = None
        if job.serve or (job.out / STORE_FILE).exists():
            store = stack.enter_context(Store(job.out / STORE_FILE, job.settings.store))
        if job.serve:
            url = stack.enter_context(serve_page(job.out / STORE_FILE, job.settings, metrics=metrics)).url
            terminal.say(f"The page is at {url}")

        results = Results(checkpoint, job.settings, model, Audience(metrics, store, notifier, terminal.alert))
        pipeline = Pipeline(job.inputs, job.settings, checkpoint, lanes, results, metrics)
        with terminal.progress(pipeline) as show_progress:
            for _ in pipeline.steps():
                show_progress()
                if stop.requested:
                    pipeline.drain()
                    break
        failure = _close(job, pipeline, results, checkpoint, stop)
        if not failure:
            terminal.summary(pipeline.tally, results, job.out, url)
            while url and not stop.requested:
                time.sleep(0.2)
                results.commit()  # of what has been delivered since
        notifier.close()
        results.commit()
        if failure:
            raise failure


def _check(job: Job) -> None:
    if not job.settings.targets and any(map(is_live, job.inputs.names)):
        raise UsageError(_NO_TARGETS)
    outputs = {(job.out / name).resolve() for name in RUN_FILES}
    if own := [name for name in job.inputs.files if Path(name).resolve() in outputs]:
        raise UsageError(f"{own[0]} is both an input and an output: name another --out")
    job.inputs.check()


def _command_digest(job: Job) -> str:
    """Equal for the same command on unchanged files."""
    settings = job.settings.model_dump_json(exclude={"notify", "page", "store", "metrics", "kafka", "triton", "input"})
    files = [(Path(name).resolve(), Path(name).stat()) for name in job.inputs.files]
    versions = [(path, *(() if job.inputs.follow else (stat.st_size, stat.st_mtime_ns))) for path, stat in files]
    return str(digest(settings, repr(job.inputs), repr(versions)))


def _close(job: Job, pipeline: Pipeline, results: Results, checkpoint: Checkpoint, stop: Stop) -> BaseException | None:
    """Write the last records and the report. Returns why the run fell short of its input, if it did."""
    reached_end = pipeline.feed.ended and not pipeline.spool and (job.inputs.finite or not stop.requested)
    failure = pipeline.feed.failure() if reached_end else None
    if not failure and pipeline.tally.read and not pipeline.has_targets:
        failure = UsageError(_NO_TARGETS)
    if not reached_end and (job.inputs.finite or pipeline.spool):
        failure = StancewatchError("stopped before the end of input: run the same command to go on")
    if reached_end and checkpoint.state.disordered:
        results.recount()
    results.finish()
    write_report(job.out / REPORT, records(job.out / AGGREGATES), records(job.out / ALERTS))
    if reached_end and not failure:
        checkpoint.mark_ended()
    return failure


@contextmanager
def _stop_on_signals() -> Iterator[Stop]:
    """The first SIGTERM or Ctrl-C asks for a clean stop. A second ends the run at once, at its last checkpoint."""
    stop = Stop()

    def request(*_: object) -> None:
        if stop.requested:
            raise KeyboardInterrupt
        stop.requested = True

    previous = {number: signal.signal(number, request) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
