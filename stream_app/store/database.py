"""Opening the store's file, and its schema version."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson

from stream_app.errors import StancewatchError

SCHEMA_VERSION = 1
BUSY_TIMEOUT_S = 30


def connect(path: Path | None) -> sqlite3.Connection:
    """Open the store, creating it if need be. Without a path it is a temporary one, gone when closed."""
    with explained(path):
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(path or "", timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    return db


def _prepare(db: sqlite3.Connection, path: Path | None) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise StancewatchError(
            f"{path} has schema version {version}, and this Stancewatch reads up to {SCHEMA_VERSION}: upgrade it"
        )
    if version == 0:
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        db.execute("PRAGMA journal_mode = WAL")  # the page reads while the pipeline writes
        db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")


def fetch_records(db: sqlite3.Connection, query: str, parameters: Sequence[Any] | Mapping[str, Any]) -> list[Any]:
    """The JSON values in the query's `record` column.

    They are fetched as one row. Python gives up the GIL for each row, and would queue behind the pipeline each time.
    """
    (joined,) = db.execute(f"SELECT group_concat(record) FROM ({query})", parameters).fetchone()
    return orjson.loads(f"[{joined or ''}]")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn a full disk, a missing permission or a damaged file into an error that names the store."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StancewatchError(
            f"cannot use the store {path or 'in the temporary folder'}: {error}. "
            "Check the free space and permissions there; move a damaged file away to start a new one"
        ) from error
