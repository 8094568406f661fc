"""Models made on the page keep their labels, to be fitted to new weights. A removed label leaves those copies too."""

import sqlite3
from collections.abc import Set
from pathlib import Path

import orjson

from stream_app.adapt.adapters import LABELS_FILE, PAGE_FOLDER, replace_file


def erase(db: sqlite3.Connection, removed: Set[tuple[str, str]]) -> None:
    """Labels are (text, target). Call it inside a transaction, which keeps two erasures from undoing each other."""
    if not removed:
        return
    (store,) = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()
    for path in Path(store).parent.glob(f"{PAGE_FOLDER}/*/{LABELS_FILE}") if store else ():
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if _label(line) not in removed]
        if kept != lines:
            replace_file(path, b"".join(kept))


def _label(line: bytes) -> tuple[str, str] | None:
    try:
        row = orjson.loads(line)
        return row["text"], row["target"]
    except (ValueError, KeyError, TypeError):  # a line spoilt by hand must not stop the stream
        return None
