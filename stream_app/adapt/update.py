"""Adds labels to an adapted model's folder, and learns again the targets that they are about."""

import shutil
from collections.abc import Container, Sequence
from itertools import chain
from pathlib import Path

from stream_app.adapt.adapters import (
    LABELS_FILE,
    REFIT_PREFIX,
    Adapter,
    ByName,
    adapters_in,
    replace_file,
    save_adapters,
)
from stream_app.adapt.kept_labels import kept_labels
from stream_app.adapt.label_files import dump_labels
from stream_app.adapt.labels import MIN_SAMPLED, LabelRow, by_target
from stream_app.adapt.learn import Report, learn, read_lessons
from stream_app.config.targets import Target
from stream_app.enrich import Enricher, Model
from stream_app.enrich.graphs import SHIPPED
from stream_app.enrich.local import LocalBackend
from stream_app.errors import StancewatchError
from stream_app.match import Matcher

MAX_LABELS = 100_000

Labels = dict[str, list[LabelRow]]  # by case-folded target, as are the adapters here


def adapt(
    labels: Sequence[LabelRow], out: Path, base: Path | None = None, targets: Sequence[Target] = ()
) -> list[Report]:
    """Writes to `out` the model `base`, the shipped one by default, adapted to the labels.

    Targets and labels already in `out` or `base` are kept. `targets` says how each target's mentions are found.
    """
    folders = {folder.resolve(): adapters_in(folder) for folder in (out, base) if folder}
    pooled = by_target(chain(*(kept_labels(*folder) for folder in folders.items()), labels))
    if sum(map(len, pooled.values())) > MAX_LABELS:
        raise StancewatchError(f"over the limit of {MAX_LABELS:,} labels: give a random sample of them")
    model = Model.unadapted(base or (out if folders[out.resolve()] else None))
    existing = list(filter(None, folders.values()))
    adapters = {
        name.casefold(): adapter if found.weights_version == model.weights_version else adapter.without_features()
        for found in existing
        for name, adapter in found.targets.items()
    }
    known = ByName({target.name: target for target in chain(*(found.definitions for found in existing), targets)})
    definitions = [known[name] for name in pooled | adapters if name in known]
    reports = learn_targets(adapters, pooled, model, definitions, relabelled=by_target(labels))
    _save(out, model, pooled, adapters, definitions)
    return reports


def learn_targets(
    adapters: dict[str, Adapter],
    labels: Labels,
    model: Model,
    definitions: Sequence[Target],
    relabelled: Container[str] = (),
) -> list[Report]:
    """Updates `adapters` for the relabelled targets, and for those not yet measured on these weights."""
    readers = Matcher(definitions), Enricher(model), LocalBackend(model)
    reports = []
    for name, rows in labels.items():
        old, sampled = adapters.get(name, Adapter(None, {})), sum(row.sampled for row in rows)
        if not old.error_rates and old.can_be_learnt_from(rows):
            adapters[name], report = learn(rows, read_lessons(rows, *readers))
        elif name not in relabelled:
            continue
        elif sampled < MIN_SAMPLED:
            report = Report(rows[-1].target, len(rows), sampled, "too_few")
        else:
            new, report = learn(rows, read_lessons(rows, *readers), old.classifier)
            if old.error_rates or report.outcome == "adapted":  # a remnant's held-out answers are the old weights'
                adapters[name] = new
        reports.append(report)
    return reports


def _save(out: Path, model: Model, labels: Labels, adapters: dict[str, Adapter], definitions: list[Target]) -> None:
    named = {labels[name][-1].target if name in labels else name: adapter for name, adapter in adapters.items()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        replace_file(out / LABELS_FILE, dump_labels(chain(*labels.values())))
        save_adapters(out, None if model.path == SHIPPED else model.path, model.weights_version, named, definitions)
    except OSError as error:
        raise StancewatchError(f"cannot write to {out}: {error.strerror}") from None
    for subfolder in out.glob(f"{REFIT_PREFIX}*-{'[0-9a-f]' * 12}"):
        shutil.rmtree(subfolder, ignore_errors=True)
