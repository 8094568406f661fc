"""Filling the store from the output folder of a run."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from stream_app.errors import StancewatchError
from stream_app.store.writer import Store

RUN_FILES = ("aggregates.jsonl", "alerts.jsonl", "posts.jsonl")  # charts first: they load in a moment
_BATCH = 2000


def load_run(store: Store, folder: Path) -> None:
    """Make the store hold what the folder's files hold, unless they have not changed since it last did."""
    paths = [folder / name for name in RUN_FILES]
    position = [[status.st_size, status.st_mtime_ns] for status in map(Path.stat, paths)]
    if store.recall("run_files") == position:
        return
    store.clear()
    adders: tuple[Callable[[list[Any]], None], ...] = (store.add_aggregates, store.add_alerts, store.add_posts)
    for path, add in zip(paths, adders, strict=True):
        remaining = records(path)
        try:
            while batch := list(islice(remaining, _BATCH)):
                add(batch)
        except (KeyError, TypeError, ValueError) as error:
            raise StancewatchError(f"{path} is not as `stancewatch run` wrote it ({error!r}): run again") from None
    store.remember("run_files", position)


def records(path: Path) -> Iterator[Any]:
    """A deleted post leaves a blank, and a run that is still going may be in the middle of its last line."""
    with path.open("rb") as lines:
        yield from (orjson.loads(line) for line in lines if line.endswith(b"\n") and not line.isspace())
