"""A monitor's state as small rows: a snapshot, then the calls made since, which a restore makes again.

Frames are cut into numbered rows, and the row `head` names the numbers that count. It is written after the new rows
and before any deletion, so a crash part way through a write leaves either the old state or the new.
"""

import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import orjson

from stream_app.errors import StancewatchError

FORMAT = 1
ROW_BYTES = 256 * 1024
_MAX_ADVANCES = 1000  # between snapshots; they are small to store but slow to make again
_MIN_BYTES = 64 * 1024
_HEAD = "head"
_BLOB = "\0blob"
_LENGTH = struct.Struct("<Q")


def encode(value: Any) -> bytes:
    """JSON, followed by the arrays and bytes that it holds. Both come back from `decode` as bytes."""
    blobs: list[Any] = []

    def set_aside(blob: np.ndarray | bytes) -> dict[str, int]:
        blobs.append(blob.view(np.uint8).data if isinstance(blob, np.ndarray) else blob)
        return {_BLOB: len(blobs) - 1}

    text = orjson.dumps(value, set_aside)
    return b"".join(piece for part in (text, *blobs) for piece in (_LENGTH.pack(len(part)), part))


def decode(data: bytes) -> Any:
    text, *blobs = _parts(data)

    def put_back(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return blobs[value[_BLOB]] if _BLOB in value else {key: put_back(item) for key, item in value.items()}

    return put_back(orjson.loads(text))


def _parts(data: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(data):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(data, end)[0]
        yield data[start:end]


class Journal:
    def __init__(self) -> None:
        self._first = self._next = 0  # the rows that count
        self._strays: list[str] = []  # left by a write that a crash cut short
        self._calls: list[bytes] = []
        self._changed = False
        self._advances_left = self._bytes_left = -1  # until the next snapshot; below zero nothing is recorded

    def record(self, **call: Any) -> None:
        self._changed = True
        if not self._needs_snapshot():
            self._calls.append(encode(call))
            self._advances_left -= "advance" in call
            self._bytes_left -= len(self._calls[-1])

    def hasten_snapshot(self) -> None:
        """Old rows hold text that must go: a small state is rewritten at once, a large one sooner."""
        self._bytes_left -= 4 * ROW_BYTES

    def force_snapshot(self) -> None:
        self._changed, self._bytes_left = True, -1

    def changed_rows(self, state: Callable[[], Any]) -> dict[str, bytes | None]:
        if not self._changed:
            return {}
        obsolete, self._strays = self._strays, []
        frames, self._calls, self._changed = self._calls, [], False
        if self._needs_snapshot():
            obsolete += map(str, range(self._first, self._next))
            self._first, frames = self._next, [encode(state())]
            self._allow_calls(frames, advances=0)
        data = b"".join(piece for frame in frames for piece in (_LENGTH.pack(len(frame)), frame))
        rows: dict[str, bytes | None] = {}
        for start in range(0, len(data), ROW_BYTES):
            rows[str(self._next)] = data[start : start + ROW_BYTES]
            self._next += 1
        rows[_HEAD] = orjson.dumps({"format": FORMAT, "first": self._first, "next": self._next})
        return rows | {name: None for name in obsolete if name not in rows}

    def resume(self, rows: Mapping[str, bytes]) -> list[Any]:
        """Carry on after `rows`. Gives their snapshot and then each call, or nothing if they hold no state."""
        head = orjson.loads(rows[_HEAD]) if _HEAD in rows else {"format": FORMAT, "first": 0, "next": 0}
        if head["format"] != FORMAT:
            raise StancewatchError(f"saved state has format {head['format']}, and this version reads {FORMAT}: upgrade")
        self._first, self._next = head["first"], head["next"]
        names = [str(number) for number in range(self._first, self._next)]
        if missing := [name for name in names if name not in rows]:
            raise StancewatchError(f"saved state lacks its row {missing[0]}: restore it from a backup, or start afresh")
        self._strays = sorted(rows.keys() - {_HEAD, *names})
        frames = list(_parts(b"".join(rows[name] for name in names)))
        decoded = [decode(frame) for frame in frames]
        if frames:
            self._allow_calls(frames, advances=sum("advance" in call for call in decoded))
        return decoded

    def _allow_calls(self, frames: list[bytes], advances: int) -> None:
        snapshot, *calls = frames
        self._advances_left = _MAX_ADVANCES - advances
        self._bytes_left = max(len(snapshot), _MIN_BYTES) - sum(map(len, calls))

    def _needs_snapshot(self) -> bool:
        return self._advances_left < 0 or self._bytes_left < 0
