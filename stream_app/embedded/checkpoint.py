"""A run's folder: who may write there, whether to go on from an earlier run, and the database that makes that exact."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from stream_app.errors import StancewatchError, UsageError

POSTS, AGGREGATES, ALERTS, REJECTED = LINE_FILES = ("posts.jsonl", "aggregates.jsonl", "alerts.jsonl", "rejected.jsonl")
REPORT = "report.html"
CHECKPOINT = "checkpoint.sqlite"
RUN_FILES = (*LINE_FILES, REPORT, CHECKPOINT, f"{CHECKPOINT}-journal")
VERSION = 1

Earlier = Literal["resume", "overwrite"] | None  # what to do with an earlier run's output


class State(BaseModel):
    command: str = ""  # a digest of the inputs and settings
    monitoring: str = ""  # the settings that the monitors' state was built with
    holds_work: bool = False  # something would be lost by starting again
    ended: bool = False
    watermark: float | None = None
    disordered: bool = False  # a post came after the watermark had passed it
    cursors: dict[str, str] = {}


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.db = sqlite3.connect(folder / CHECKPOINT)
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise UsageError(f"{folder / CHECKPOINT} has format {version}, and this version reads {VERSION}: upgrade")
        # The default rollback journal, not WAL, which would keep the text of a deleted post.
        self.db.executescript(f"""
            PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;
            CREATE TABLE IF NOT EXISTS state (json TEXT); PRAGMA user_version = {VERSION};
        """)
        saved = self.db.execute("SELECT json FROM state").fetchone()
        self.state = State.model_validate_json(saved[0]) if saved else State()

    def save_state(self) -> None:
        self.db.execute("REPLACE INTO state (rowid, json) VALUES (1, ?)", (self.state.model_dump_json(),))

    def mark_ended(self) -> None:
        self.state.ended = self.state.holds_work = True
        self.save_state()
        self.db.commit()

    def close(self) -> None:
        self.db.close()


@contextmanager
def open_checkpoint(folder: Path, command: str, earlier: Earlier) -> Iterator[Checkpoint]:
    """Lock the folder, and empty it unless its run goes on. A disk's failures inside the block become clear errors."""
    try:
        with ExitStack() as stack:
            stack.callback(os.close, _lock(folder))
            if earlier == "overwrite" or not _goes_on(folder, command, earlier):
                for name in RUN_FILES:
                    (folder / name).unlink(missing_ok=True)
            checkpoint = stack.enter_context(closing(Checkpoint(folder)))
            checkpoint.state.command, checkpoint.state.ended = command, False
            yield checkpoint
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise StancewatchError(
            f"cannot write to {folder}: {getattr(error, 'strerror', None) or error}. What was written is intact: "
            "check the free space and permissions there, then run the same command to go on"
        ) from error
    except sqlite3.DatabaseError as error:
        raise StancewatchError(f"{folder / CHECKPOINT} is damaged ({error}): start again with --overwrite") from error


def _lock(folder: Path) -> int:
    """A descriptor that holds the folder until it is closed, or the process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"--out {folder} is not a folder") from None
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise UsageError(f"another run is using {folder}: stop it, or name another --out") from None
    return descriptor


def _goes_on(folder: Path, command: str, earlier: Earlier) -> bool:
    """Whether there is a run to resume. Raises if there is output that may be neither resumed nor replaced."""
    if not (folder / CHECKPOINT).exists():
        if found := [name for name in RUN_FILES if (folder / name).exists() and (folder / name).stat().st_size]:
            raise UsageError(
                f"{folder} already holds {found[0]}, and no checkpoint to resume from: "
                "add --overwrite to replace it, or name another --out"
            )
        return False
    with closing(Checkpoint(folder)) as checkpoint:
        state = checkpoint.state
    if state.holds_work and earlier != "resume" and (state.ended or state.command != command):
        raise UsageError(
            f"{folder} already holds {'a finished run' if state.ended else 'a run with other inputs or settings'}: "
            "add --resume to add to it or --overwrite to replace it, or name another --out"
        )
    return state.holds_work
