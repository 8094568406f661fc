"""Adds labels to an adapted model's folder, and learns again the targets that they are about."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from stream_app.adapt.adapters import (
    INDEX_FILE,
    LABELS_FILE,
    Adapter,
    Adapters,
    load_adapters,
    replace_file,
    save_adapters,
)
from stream_app.adapt.label_files import dump_labels, read_labels
from stream_app.adapt.labels import LabelRow, by_target
from stream_app.adapt.learn import MIN_SAMPLED, Report, learn, read_lessons
from stream_app.config.inputs import InputSettings
from stream_app.config.targets import Target
from stream_app.enrich import Enricher, Model
from stream_app.enrich.graphs import SHIPPED
from stream_app.enrich.local import LocalBackend
from stream_app.errors import StancewatchError
from stream_app.match import Matcher
from stream_app.records import Rejected

MAX_LABELS = 100_000


def adapt(
    labels: Sequence[LabelRow], out: Path, base: Path | None = None, targets: Sequence[Target] = ()
) -> list[Report]:
    """Writes to `out` the model `base`, the shipped one by default, adapted to the labels.

    Targets and labels already in `out` or `base` are kept. `targets` says how each target's mentions are found.
    """
    folders = list(dict.fromkeys(folder.resolve() for folder in (out, base) if folder))
    pooled = by_target(chain(*map(_kept_labels, folders), labels))
    if sum(map(len, pooled.values())) > MAX_LABELS:
        raise StancewatchError(f"over the limit of {MAX_LABELS:,} labels: give a random sample of them")
    existing = {folder: load_adapters(folder) for folder in folders if (folder / INDEX_FILE).exists()}
    model = _base_model(folders[-1], existing, is_given=base is not None)
    adapters = {
        name.casefold(): adapter
        for found in existing.values()
        if found.weights_version == model.weights_version
        for name, adapter in found.targets.items()
    }
    relabelled = by_target(labels)
    matcher, enricher, backend = Matcher(targets), Enricher(model), LocalBackend(model)
    reports = []
    for name, rows in pooled.items():
        sampled = sum(row.sampled for row in rows)
        if sampled < MIN_SAMPLED and name in relabelled:
            reports.append(Report(rows[-1].target, len(rows), sampled, "too_few"))
        elif sampled >= MIN_SAMPLED and (name in relabelled or name not in adapters):  # or fitted to other weights
            old = adapters[name].classifier if name in adapters else None
            lessons = read_lessons(rows, matcher, enricher, backend)
            adapters[name], report = learn(rows, lessons, old)
            reports.append(report)
    _save(out, model, pooled, adapters)
    return reports


def _kept_labels(folder: Path) -> list[LabelRow]:
    if not (folder / LABELS_FILE).exists():
        return []
    labels = []
    for row in read_labels(str(folder / LABELS_FILE), InputSettings()):
        if isinstance(row, Rejected):
            raise StancewatchError(f"{row.position}: {row.reason}. Mend or delete that line, or choose another --out")
        labels.append(row)
    return labels


def _base_model(folder: Path, existing: dict[Path, Adapters], *, is_given: bool) -> Model:
    """The weights under `folder`, without any adapters."""
    if folder in existing:
        return Model.load(existing[folder].base)
    return Model.load(folder if is_given else None)


def _save(out: Path, model: Model, labels: dict[str, list[LabelRow]], adapters: dict[str, Adapter]) -> None:
    named = {labels[name][-1].target if name in labels else name: adapter for name, adapter in adapters.items()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        replace_file(out / LABELS_FILE, dump_labels(chain(*labels.values())))
        save_adapters(out, None if model.path == SHIPPED else model.path, model.weights_version, named)
    except OSError as error:
        raise StancewatchError(f"cannot write to {out}: {error.strerror}") from None
