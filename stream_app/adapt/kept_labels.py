"""The labels that an adapted model was made from."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from stream_app.adapt.adapters import LABELS_FILE, PAGE_FOLDER, Adapter, Adapters
from stream_app.adapt.label_files import read_labels
from stream_app.adapt.labels import LabelRow, by_target
from stream_app.aggregate.mention import fingerprint
from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError
from stream_app.records import Rejected
from stream_app.store.labels import for_learning


def kept_labels(folder: Path, adapters: Adapters | None, stores: Sequence[Path] = ()) -> list[LabelRow]:
    """Those in the folder's own file, after any that only a store has.

    The page of 0.1.0 left a model's labels in the store, which lies beside `PAGE_FOLDER` under any name.
    """
    own = _from_file(folder / LABELS_FILE)
    parent = folder.resolve().parent
    beside = sorted(parent.parent.glob("*")) if parent.name == PAGE_FOLDER else []
    pooled = by_target(own)
    lacking = {
        name.casefold(): adapter
        for name, adapter in (adapters.targets.items() if adapters else ())
        if not adapter.can_be_learnt_from(pooled.get(name.casefold(), []))
    }
    stored = by_target(label for path in (*stores, *beside) for label in _from_store(path)) if lacking else {}
    return [label for name, adapter in lacking.items() for label in _taught(adapter, stored.get(name, []))] + own


def _taught(adapter: Adapter, labels: list[LabelRow]) -> list[LabelRow]:
    """A model that is in use does not change with the labels made after it."""
    if not adapter.classifier:
        return labels
    taught = set(adapter.classifier.taught.tolist())
    return [label for label in labels if fingerprint(label.text) in taught]


def _from_file(path: Path) -> list[LabelRow]:
    labels = []
    for row in read_labels(str(path), InputSettings()) if path.exists() and path.stat().st_size else ():
        if isinstance(row, Rejected):
            raise StancewatchError(f"{row.position}: {row.reason}. Mend or delete that line")
        labels.append(row)
    return labels


def _from_store(path: Path) -> list[LabelRow]:
    """Nothing if the file is no store. It may be in use, or on a read-only disk."""
    if not path.is_file() or path.name.endswith(("-wal", "-shm")):
        return []
    # A closed store has no log, and to read it in the usual way would create one.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as db:
            return for_learning(db)
    except sqlite3.Error:
        return []
