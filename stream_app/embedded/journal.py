"""JSON Lines files that change in step with a database.

A write is first a row in the database's open transaction, and reaches its file only after the commit. So a file never
shows what the database could forget, and after a crash the last commit's writes are simply made again.
"""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from stream_app.errors import UsageError


def json_lines(records: Iterable[object]) -> bytes:
    return b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


class Journal:
    def __init__(self, db: sqlite3.Connection, folder: Path, names: Sequence[str]) -> None:
        self._db, self._folder = db, folder
        db.execute("CREATE TABLE IF NOT EXISTS writes (file TEXT, offset INTEGER, data BLOB)")
        # `kept` bytes were on disk before the last commit; the file has `size` once that commit's writes are made.
        db.execute("CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, kept INTEGER, size INTEGER)")
        db.executemany("INSERT OR IGNORE INTO files VALUES (?, 0, 0)", [(name,) for name in names])
        self._kept, self._sizes = dict[str, int](), dict[str, int]()
        for name, kept, size in db.execute("SELECT * FROM files"):
            (folder / name).touch()
            if (folder / name).stat().st_size < kept:
                raise UsageError(
                    f"{folder / name} is shorter than the earlier run left it: put it back, or --overwrite"
                )
            self._kept[name], self._sizes[name] = kept, size
        self._changed = set(names)
        self.commit()

    def append(self, name: str, data: bytes) -> int:
        """Returns the offset that the data will have."""
        offset = self._sizes[name]
        if data:
            self.overwrite(name, offset, data)
            self._sizes[name] += len(data)
        return offset

    def overwrite(self, name: str, offset: int, data: bytes) -> None:
        self._begin_change(name)
        self._db.execute("INSERT INTO writes VALUES (?, ?, ?)", (name, offset, data))

    def cut(self, name: str, size: int) -> None:
        self._begin_change(name)
        self._kept[name] = self._sizes[name] = size

    def read(self, name: str, offset: int, length: int) -> bytes:
        """What the file held at the last commit."""
        with (self._folder / name).open("rb") as file:
            return os.pread(file.fileno(), length, offset)

    def commit(self) -> None:
        if self._changed:
            rows = [(name, self._kept[name], size) for name, size in self._sizes.items()]
            self._db.executemany("REPLACE INTO files VALUES (?, ?, ?)", rows)
        self._db.commit()
        while self._changed:
            self._apply(self._changed.pop())

    def _begin_change(self, name: str) -> None:
        if not self._changed:  # the last commit's writes are on disk by now
            self._db.execute("DELETE FROM writes")
        self._changed.add(name)

    def _apply(self, name: str) -> None:
        path = self._folder / name
        try:
            with path.open("r+b") as file:
                for offset, data in self._db.execute("SELECT offset, data FROM writes WHERE file = ?", (name,)):
                    file.seek(offset)
                    file.write(data)
                file.truncate(self._sizes[name])
                os.fsync(file.fileno())
        except OSError:
            os.truncate(path, self._kept[name])  # leave no half line
            raise
        self._kept[name] = self._sizes[name]
