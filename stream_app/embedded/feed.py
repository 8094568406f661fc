"""The inputs, read in background threads and handed over in batches of bounded size."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError
from stream_app.parse import Item
from stream_app.records import Post, Rejected
from stream_app.sources import is_live, read_input
from stream_app.sources.opening import STDIN, display_name, is_regular_file

_ITEM_CHARS = 100  # what an item weighs beside its text
_FIRST_BATCH_CHARS = 4_000  # small, for an early first result; each batch then doubles
_BATCH_CHARS = 128_000


@dataclass(frozen=True)
class Inputs:
    names: Sequence[str]
    settings: InputSettings
    follow: bool = False

    @property
    def files(self) -> list[str]:
        return [name for name in self.names if is_regular_file(name)]

    @property
    def finite(self) -> bool:
        """Whether they are sure to end. A pipe may or may not."""
        return not self.follow and len(self.files) == len(self.names)

    def check(self) -> None:
        """Raise now for a file that is missing or cannot be read, before any work is done or replaced."""
        for name in self.names:
            if not (name == STDIN or is_live(name) or Path(name).is_fifo() or Path(name).is_char_device()):
                next(read_input(name, self.settings), None)


class Batch(NamedTuple):
    items: list[Item]
    cursors: dict[str, str]  # where each live source resumes, once these items are safe
    full: bool  # the input is arriving faster than it is taken


class Feed:
    """Reads the inputs one after another, or with `together` all at once, since a stream may never end."""

    def __init__(self, inputs: Inputs, *, together: bool = False, cursors: Mapping[str, str] | None = None) -> None:
        self._inputs = inputs
        self._changed = threading.Condition()
        self._items: list[Item] = []
        self._chars, self._room = 0, _FIRST_BATCH_CHARS
        self._cursors = dict(cursors or {})
        self._bytes_read = dict.fromkeys(inputs.files, 0)
        self._any_usable = False
        self._failure: BaseException | None = None
        self._all_rejected: StancewatchError | None = None
        self.total_bytes = sum(Path(name).stat().st_size for name in self._bytes_read)
        groups = [[name] for name in inputs.names] if together else [inputs.names]
        self._readers = len(groups)
        for names in groups:
            threading.Thread(target=self._read_all, args=(names,), name="read", daemon=True).start()

    @property
    def bytes_read(self) -> int:
        return sum(self._bytes_read.values())

    @property
    def ended(self) -> bool:
        with self._changed:
            return not self._items and self._has_stopped()

    def take(self, timeout: float | None) -> Batch:
        """A full batch, or what has arrived after `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_full() or self._has_stopped(), timeout)
            batch = Batch(self._items, dict(self._cursors), self._is_full())
            if batch.full:
                self._room = min(2 * self._room, _BATCH_CHARS)
            self._items, self._chars = [], 0
            self._changed.notify_all()
            return batch

    def failure(self) -> BaseException | None:
        """After the end: what cut the reading short, or why nothing in the input could be used."""
        if self._failure or self._any_usable:
            return self._failure
        names = ", ".join(map(display_name, self._inputs.names))
        return self._all_rejected or StancewatchError(f"there are no records in {names}")

    def _is_full(self) -> bool:
        return self._chars >= self._room

    def _has_stopped(self) -> bool:
        return not self._readers or self._failure is not None

    def _read_all(self, names: Sequence[str]) -> None:
        try:
            for name in names:
                self._read(name)
        except BaseException as error:
            self._failure = error
        with self._changed:
            self._readers -= 1
            self._changed.notify_all()

    def _read(self, name: str) -> None:
        rejected = usable = False
        try:
            for item in read_input(
                name,
                self._inputs.settings,
                follow=self._inputs.follow,
                progress=partial(self._bytes_read.__setitem__, name) if name in self._bytes_read else None,
                cursor=self._cursors.get(name),
                on_cursor=partial(self._cursors.__setitem__, name),
            ):
                if isinstance(item, Rejected):
                    rejected = True
                else:
                    usable = self._any_usable = True
                self._put(item)
        except StancewatchError as error:
            if usable or not rejected:
                raise
            self._all_rejected = error  # its records are set aside, and the other inputs may be sound

    def _put(self, item: Item) -> None:
        text = item.text if isinstance(item, Post) else item.original if isinstance(item, Rejected) else ""
        with self._changed:
            while self._is_full() or self._failure:
                self._changed.wait()
            self._items.append(item)
            self._chars += _ITEM_CHARS + len(text)
            if self._is_full():
                self._changed.notify_all()
