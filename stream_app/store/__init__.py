"""The SQLite store behind the page: posts with a search index, aggregates, alerts and the analyst's labels."""

from stream_app.store.writer import Store

STORE_FILE = "store.sqlite"

__all__ = ["STORE_FILE", "Store"]
