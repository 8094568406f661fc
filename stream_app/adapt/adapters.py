"""An adapted model's folder: `adapted.json`, and the weights file that it names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson
import xxhash

from stream_app.adapt.classifier import Classifier
from stream_app.adapt.labels import MIN_SAMPLED, LabelRow
from stream_app.aggregate.mention import fingerprint
from stream_app.config.targets import Target
from stream_app.errors import UsageError

FORMAT = 1
INDEX_FILE = "adapted.json"
LABELS_FILE = "adapted-labels.jsonl"
REFIT_PREFIX = "refit-"  # of the subfolders that hold its fits to other weights
PAGE_FOLDER = "adapted"  # beside a store, with a folder for each model made on its page
_ARRAYS = [field.name for field in fields(Classifier)]

Value = TypeVar("Value")


class ByName(Mapping[str, Value]):
    """Values by target name, which as everywhere else is the same name in any case."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._items = {name.casefold(): (name, value) for name, value in values.items()}

    def __getitem__(self, name: str) -> Value:
        return self._items[name.casefold()][1]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._items.values())

    def __len__(self) -> int:
        return len(self._items)


@dataclass(frozen=True)
class Adapter:
    classifier: Classifier | None  # None where the labels only measured the base model
    error_rates: dict[str, Any]  # on the random labels, out of fold; empty if it was not measured on these weights

    def apply(self, features: np.ndarray, stance: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """The stance probabilities [post, 3] to report, given the base model's."""
        return self.classifier.predict(features, stance, texts) if self.classifier else stance

    def without_features(self) -> "Adapter":
        """The remnant that holds under other weights: what it learnt of words. Its bias was to offset the features."""
        old = self.classifier
        return Adapter(old and replace(old, bias=0 * old.bias, feature_weights=np.empty((0, 3), np.float32)), {})

    def can_be_learnt_from(self, labels: Sequence[LabelRow]) -> bool:
        """Whether these are enough to judge by, and at least half of those that taught it."""
        if sum(label.sampled for label in labels) < MIN_SAMPLED:
            return False
        texts = [fingerprint(label.text) for label in labels]
        return not self.classifier or bool(np.isin(self.classifier.taught, texts).mean() >= 0.5)


@dataclass(frozen=True)
class Adapters:
    folder: Path
    base: Path | None  # None for the shipped model
    weights_version: str  # of the base model when these were fitted
    version: str
    targets: Mapping[str, Adapter]
    definitions: tuple[Target, ...]  # how the targets' mentions were found; 0.1.0 kept none


def adapters_in(folder: Path | None) -> Adapters | None:
    return load_adapters(folder) if folder and (folder / INDEX_FILE).exists() else None


def load_adapters(folder: Path) -> Adapters:
    try:
        index = orjson.loads((folder / INDEX_FILE).read_bytes())
        if index["format"] > FORMAT:
            raise UsageError(f"{folder} has adapted-model format {index['format']}: upgrade Stancewatch to read it")
        packed = (folder / _weights_file(index["version"])).read_bytes()
        if digest(packed, index["targets"]) != index["version"]:
            raise ValueError("its files do not match their checksum")
        arrays = np.load(BytesIO(packed), allow_pickle=False)
        targets = {
            name: Adapter(_classifier(arrays, number) if entry["adapted"] else None, entry["error_rates"])
            for number, (name, entry) in enumerate(index["targets"].items())
        }
        base = index["base"] and Path(index["base"])
        definitions = tuple(
            Target.model_construct(**target | {"match": tuple(target["match"])})
            for target in index.get("definitions", ())
        )
        return Adapters(folder, base, index["weights_version"], index["version"], ByName(targets), definitions)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"cannot read the adapted model in {folder} ({error}). "
            f"Delete its {INDEX_FILE} and fit it again: stancewatch adapt {folder / LABELS_FILE} --out {folder}"
        ) from None


def save_adapters(
    folder: Path, base: Path | None, weights_version: str, targets: Mapping[str, Adapter], definitions: Sequence[Target]
) -> None:
    """The index is replaced last, so an interrupted save leaves the earlier model whole."""
    packed = BytesIO()
    arrays = {
        f"{number}.{name}": getattr(adapter.classifier, name)
        for number, adapter in enumerate(targets.values())
        if adapter.classifier
        for name in _ARRAYS
    }
    np.savez_compressed(packed, **arrays)
    entries = {
        name: {"adapted": adapter.classifier is not None, "error_rates": adapter.error_rates}
        for name, adapter in targets.items()
    }
    version = digest(packed.getvalue(), entries)
    index = {
        "format": FORMAT,
        "version": version,
        "base": base and str(base.resolve()),
        "weights_version": weights_version,
        "targets": entries,
        "definitions": [target.model_dump() for target in definitions],
    }
    replace_file(folder / _weights_file(version), packed.getvalue())
    replace_file(folder / INDEX_FILE, orjson.dumps(index, option=orjson.OPT_INDENT_2))
    for earlier in set(folder.glob(_weights_file("*"))) - {folder / _weights_file(version)}:
        earlier.unlink()


def replace_file(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _classifier(arrays: Mapping[str, np.ndarray], number: int) -> Classifier:
    return Classifier(*(arrays[f"{number}.{name}"] for name in _ARRAYS))


def _weights_file(version: str) -> str:
    return f"adapted-{version}.npz"


def digest(packed: bytes, entries: Any) -> str:
    return xxhash.xxh3_64_hexdigest(packed + orjson.dumps(entries))[:12]
