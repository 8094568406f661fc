"""`stancewatch produce`"""

import argparse
import json
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from stream_app.cli.input_options import add_input_options, input_settings_from
from stream_app.config import load_settings
from stream_app.errors import StancewatchError, UsageError

if TYPE_CHECKING:
    from stream_app.embedded.feed import Feed, Inputs
    from stream_app.parse import Item

_POLL_SECONDS = 0.05
_PIPE_HOLD_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML configuration")
    parser.add_argument("--follow", action="store_true", help="keep reading the files as they grow")
    parser.add_argument("--cursors", type=Path, metavar="FILE", help="where live sources note how far they got")


def run(args: argparse.Namespace) -> None:
    from stream_app.embedded.feed import Feed, Inputs
    from stream_app.kafka.clients import explained_errors
    from stream_app.kafka.produce import produce
    from stream_app.kafka.sending import Sender
    from stream_app.kafka.topics import Topics, ensure_topics
    from stream_app.spool import in_time_order

    settings = load_settings(args.config)
    inputs = Inputs(list(dict.fromkeys(args.inputs)), input_settings_from(args, settings), args.follow)
    inputs.check()
    cursors, topics = _load_cursors(args.cursors), Topics(settings.kafka)
    ensure_topics(settings.kafka)
    feed = Feed(inputs, together=not inputs.finite, cursors=cursors)
    stop = threading.Event()
    if not inputs.finite:  # the usual way to end a stream: what has been read is still sent
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
    with explained_errors(settings.kafka), Sender(settings.kafka) as sender:
        sent = produce(in_time_order(_backlog(feed, inputs, stop)), sender, topics)
        last = False
        while not last:
            last, batch = feed.ended or stop.is_set(), feed.take(_POLL_SECONDS)
            sent += produce(batch.items, sender, topics)
            if args.cursors and batch.cursors != cursors:
                _save_cursors(args.cursors, cursors := batch.cursors)
    print(f"Sent {sent['posts']:,} posts and {sent['deletes']:,} deletes.", file=sys.stderr)
    if sent["rejects"]:
        print(f"Rejected {sent['rejects']:,} records: see the topic {topics.rejected}", file=sys.stderr)
    if feed.ended and (failure := feed.failure()):
        raise failure


def _backlog(feed: "Feed", inputs: "Inputs", stop: threading.Event) -> Iterator["Item"]:
    """What is there already, and so can be sorted: all that the files hold, and what a pipe gives without a pause."""
    deadline = None
    while not (feed.ended or stop.is_set()):
        batch = feed.take(5 * _POLL_SECONDS)
        yield from batch.items
        if batch.items:
            deadline = deadline or time.monotonic() + _PIPE_HOLD_SECONDS
        files_read = not inputs.finite and feed.bytes_read >= feed.total_bytes
        if files_read and deadline and (not batch.full or time.monotonic() > deadline):
            return


def _load_cursors(path: Path | None) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())) if path and path.exists() else {}
    except (OSError, ValueError, TypeError):
        raise UsageError(f"--cursors: {path} is not a file that `produce` wrote") from None


def _save_cursors(path: Path, cursors: dict[str, str]) -> None:
    draft = path.with_name(f"{path.name}.new")
    try:
        draft.write_text(json.dumps(cursors))
        draft.replace(path)
    except OSError as error:
        raise StancewatchError(f"--cursors: cannot write {path}: {error.strerror}") from None
