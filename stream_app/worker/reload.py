"""Edits to the targets take effect while the worker runs."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from stream_app.config import Settings
from stream_app.config.targets import Targets
from stream_app.errors import StancewatchError

log = logging.getLogger(__name__)

_POLL_SECONDS = 1


async def watch_targets(
    watchers: Sequence[Callable[[Targets], None]], file: Path, reread: Callable[[], Settings]
) -> None:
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
                for watch in watchers:
                    watch(targets)
                log.info("now matching %d targets; other keys take effect at a restart", len(targets))
            except StancewatchError as error:
                log.error("keeping the targets in use: %s", error)


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
