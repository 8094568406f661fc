import sqlite3
from contextlib import closing, contextmanager

import pytest

from stream_app.embedded.journal import Journal


@contextmanager
def opened(folder):
    with closing(sqlite3.connect(folder / "db")) as db:
        yield Journal(db, folder, ["file"])


def test_a_write_is_seen_only_after_its_commit(tmp_path):
    with opened(tmp_path) as journal:
        journal.append("file", b"one\n")
        journal.commit()
        journal.append("file", b"never committed\n")
        assert (tmp_path / "file").read_bytes() == b"one\n"
    with opened(tmp_path) as journal:
        assert journal.append("file", b"two\n") == 4


@pytest.mark.parametrize("left", [b"one\n", b"one\ntw", b"one\ntwo\n", b"ONE\ntwo\n"])
def test_writes_that_a_crash_cut_short_are_made_again(tmp_path, left):
    with opened(tmp_path) as journal:
        journal.append("file", b"one\n")
        journal.commit()
        journal.append("file", b"two\n")
        journal.overwrite("file", 0, b"ONE")
        journal.commit()
    (tmp_path / "file").write_bytes(left)
    with opened(tmp_path):
        assert (tmp_path / "file").read_bytes() == b"ONE\ntwo\n"


def test_a_failed_write_leaves_whole_lines_and_is_not_lost(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("no space left")

    with opened(tmp_path) as journal, monkeypatch.context() as patch:
        journal.append("file", b"one\n")
        journal.commit()
        journal.append("file", b"two\n")
        patch.setattr("os.fsync", full)
        with pytest.raises(OSError, match="no space"):
            journal.commit()
    assert (tmp_path / "file").read_bytes() == b"one\n"
    with opened(tmp_path):
        assert (tmp_path / "file").read_bytes() == b"one\ntwo\n"
