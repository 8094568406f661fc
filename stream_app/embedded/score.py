"""`score`: one enriched post out for each post in, in order, with no state kept."""

import sys
from collections.abc import Iterable
from typing import BinaryIO

from stream_app.config import Settings
from stream_app.embedded.feed import Feed, Inputs
from stream_app.embedded.journal import json_lines
from stream_app.embedded.lanes import Lanes
from stream_app.enrich import Model
from stream_app.errors import StancewatchError
from stream_app.match import Matcher
from stream_app.records import Post, Rejected

_STREAM_PATIENCE_SECONDS = 0.05


def score_inputs(inputs: Inputs, settings: Settings, out: BinaryIO, *, tokens: bool = False) -> None:
    inputs.check()
    lanes, matcher, feed = Lanes(Model.of(settings), tokens=tokens), Matcher(settings.targets), Feed(inputs)
    patience = None if inputs.finite else _STREAM_PATIENCE_SECONDS
    while not feed.ended or lanes.busy:
        batch = feed.take(patience)
        _report(item for item in batch.items if isinstance(item, Rejected))
        if posts := [item for item in batch.items if isinstance(item, Post)]:
            lanes.submit([(post, matcher.match(post)) for post in posts])
        if lanes.full or (lanes.busy and not batch.full):
            scored = lanes.collect()
            _report(scored.rejected)
            _write(out, json_lines(scored.posts))
    if failure := feed.failure():
        raise failure


def _write(out: BinaryIO, data: bytes) -> None:
    try:
        out.write(data)
        out.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StancewatchError(f"cannot write the results: {error.strerror}") from None


def _report(rejected: Iterable[Rejected]) -> None:
    for record in rejected:
        print(f"rejected {record.position}: {record.reason}", file=sys.stderr)
