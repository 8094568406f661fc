"""Where records come from: files, stdin and live services."""

import re
from collections.abc import Callable, Iterator

from stream_app.config.inputs import InputSettings
from stream_app.parse import Item
from stream_app.sources.files import read_file
from stream_app.sources.opening import Progress
from stream_app.sources.rows import Row, read_rows

__all__ = ["Row", "is_live", "read_input", "read_rows"]


def is_live(name: str) -> bool:
    return re.match(r"(?:bluesky|mastodon|weibo|x):", name) is not None


def read_input(
    name: str,
    settings: InputSettings,
    *,
    follow: bool = False,
    progress: Progress | None = None,
    cursor: str | None = None,
    on_cursor: Callable[[str], None] | None = None,
) -> Iterator[Item]:
    """Read a file, "-" (stdin) or a live source, blocking while there is nothing to read.

    `progress` gets the bytes of a file read so far. A live source calls `on_cursor` once every item up to that cursor
    has been taken; given back as `cursor`, it resumes there, and may repeat some posts.
    """
    if not is_live(name):
        return read_file(name, settings, follow=follow, progress=progress)
    from stream_app.sources.live import read_live  # aiohttp is slow to import

    return read_live(name, settings, cursor, on_cursor)
