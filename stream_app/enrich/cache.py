"""A text seen before is not scored again."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock

_ENTRY_OVERHEAD_BYTES = 200


class Cache:
    """Keeps the most recently used values within a number of bytes. Safe to share between threads."""

    def __init__(self, limit_bytes: int) -> None:
        self._values: OrderedDict[Hashable, bytes] = OrderedDict()
        self._free_bytes = limit_bytes
        self._lock = Lock()

    def get(self, key: Hashable) -> bytes | None:
        with self._lock:
            if (value := self._values.get(key)) is not None:
                self._values.move_to_end(key)
            return value

    def put(self, key: Hashable, value: bytes) -> None:
        with self._lock:
            if key not in self._values:
                self._values[key] = value
                self._free_bytes -= len(value) + _ENTRY_OVERHEAD_BYTES
            while self._free_bytes < 0:
                self._free_bytes += len(self._values.popitem(last=False)[1]) + _ENTRY_OVERHEAD_BYTES
