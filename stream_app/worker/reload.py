"""Edits to the targets take effect while the worker runs."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from stream_app.config import Settings
from stream_app.errors import StancewatchError
from stream_app.worker.enrichment import Enrichment

log = logging.getLogger(__name__)

_POLL_SECONDS = 1


async def watch_targets(enrichment: Enrichment, file: Path, reread: Callable[[], Settings]) -> None:
    """A file is read once it has stopped changing, and a bad one changes nothing."""
    applied = seen = _stamp(file)
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        before, seen = seen, _stamp(file)
        if seen == before != applied:
            applied = seen
            try:
                targets = reread().targets
                if not targets:
                    raise StancewatchError(f"{file} names no targets")
                enrichment.watch(targets)
                log.info("now matching %d targets; other keys take effect at a restart", len(targets))
            except StancewatchError as error:
                log.error("keeping the targets in use: %s", error)


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
