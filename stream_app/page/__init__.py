"""The built-in page: an aiohttp server with a JSON API over the store, its static files, and `report.html`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from stream_app.config import Settings

if TYPE_CHECKING:
    from stream_app.metrics import Metrics
    from stream_app.page.server import PageServer


@contextmanager
def serve_page(store_path: Path, settings: Settings, *, metrics: "Metrics | None" = None) -> Iterator["PageServer"]:
    """Serve the page from a background thread, at the `.url` of what this yields."""
    from stream_app.page.server import PageServer  # writing a report needs no aiohttp

    server = PageServer(store_path, settings, metrics)
    try:
        server.start()
        yield server
    finally:
        server.stop()
