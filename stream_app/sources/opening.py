"""Opening a file or stdin as bytes: counted for progress, followed as it grows, and unzipped."""

import gzip
import io
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from stream_app.errors import StancewatchError

STDIN = "-"
OPENING_BYTES = 1 << 16
FOLLOW_POLL_SECONDS = 0.2

Progress = Callable[[int], None]


def display_name(name: str) -> str:
    return "stdin" if name == STDIN else name


def is_regular_file(name: str) -> bool:
    return name != STDIN and os.path.isfile(name)  # noqa: PTH113 (Path.is_file raises on a name it may not look at)


@contextmanager
def open_bytes(name: str, *, follow: bool = False, progress: Progress | None = None) -> Iterator[io.BufferedReader]:
    """Failures to open or read, inside the `with` block too, are raised as `StancewatchError`."""
    try:
        with (
            # Not sys.stdin: Python aborts at exit if a daemon thread is blocked in it.
            open(0 if name == STDIN else name, "rb", closefd=name != STDIN) as file,
            _buffered(file, Path(name) if follow and is_regular_file(name) else None, progress) as stream,
        ):
            yield _buffered(gzip.GzipFile(fileobj=stream)) if stream.peek().startswith(b"\x1f\x8b") else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise StancewatchError(f"{display_name(name)} is a damaged or incomplete gzip file: {error}") from None
    except OSError as error:
        raise StancewatchError(f"cannot read {display_name(name)}: {error.strerror or error}") from None


def _buffered(file: Any, followed: Path | None = None, progress: Progress | None = None) -> io.BufferedReader:
    return io.BufferedReader(_Reader(file, followed, progress), OPENING_BYTES)


class _Reader(io.RawIOBase):
    """Hands on what has arrived without waiting for more. With `followed`, it never ends, like `tail -F`."""

    def __init__(self, file: Any, followed: Path | None, progress: Progress | None) -> None:
        self._file, self._followed, self._progress = file, followed, progress
        self._bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._file.readinto1(buffer)) and self._followed:
            time.sleep(FOLLOW_POLL_SECONDS)
            self._file = _current(self._file, self._followed)
        self._bytes_read += count
        if self._progress:
            self._progress(self._bytes_read)
        return int(count)

    def close(self) -> None:
        if self._followed:
            self._file.close()
        super().close()


def _current(file: BinaryIO, path: Path) -> BinaryIO:
    """The file to read on from: a new one once the old was rotated away and is read to its end."""
    opened = os.fstat(file.fileno())
    if opened.st_size < file.tell():  # truncated in place
        file.seek(0)
    elif opened.st_size == file.tell() and path.exists() and not os.path.samestat(opened, path.stat()):
        file.close()
        return path.open("rb")
    return file
