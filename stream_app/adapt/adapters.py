"""An adapted model's folder: `adapted.json`, and the weights file that it names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson
import xxhash

from stream_app.adapt.classifier import Classifier
from stream_app.errors import UsageError

FORMAT = 1
INDEX_FILE = "adapted.json"
LABELS_FILE = "adapted-labels.jsonl"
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
    error_rates: dict[str, Any]  # on the random labels, out of fold

    def apply(self, features: np.ndarray, stance: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """The stance probabilities [post, 3] to report, given the base model's."""
        return self.classifier.predict(features, stance, texts) if self.classifier else stance


@dataclass(frozen=True)
class Adapters:
    folder: Path
    base: Path | None  # None for the shipped model
    weights_version: str  # of the base model when these were fitted
    version: str
    targets: Mapping[str, Adapter]

    def require_weights(self, weights_version: str) -> None:
        if weights_version != self.weights_version:
            raise UsageError(
                f"{self.folder} was adapted to other model weights ({self.weights_version}, now {weights_version}). "
                f"Fit it again: {_refit_command(self.folder)}"
            )


def load_adapters(folder: Path) -> Adapters:
    try:
        index = orjson.loads((folder / INDEX_FILE).read_bytes())
        if index["format"] > FORMAT:
            raise UsageError(f"{folder} has adapted-model format {index['format']}: upgrade Stancewatch to read it")
        packed = (folder / _weights_file(index["version"])).read_bytes()
        if _digest(packed, index["targets"]) != index["version"]:
            raise ValueError("its files do not match their checksum")
        arrays = np.load(BytesIO(packed), allow_pickle=False)
        targets = {
            name: Adapter(_classifier(arrays, number) if entry["adapted"] else None, entry["error_rates"])
            for number, (name, entry) in enumerate(index["targets"].items())
        }
        base = index["base"] and Path(index["base"])
        return Adapters(folder, base, index["weights_version"], index["version"], ByName(targets))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"cannot read the adapted model in {folder} ({error}). "
            f"Delete its {INDEX_FILE} and fit it again: {_refit_command(folder)}"
        ) from None


def save_adapters(folder: Path, base: Path | None, weights_version: str, targets: Mapping[str, Adapter]) -> None:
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
    version = _digest(packed.getvalue(), entries)
    index = {
        "format": FORMAT,
        "version": version,
        "base": base and str(base.resolve()),
        "weights_version": weights_version,
        "targets": entries,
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


def _digest(packed: bytes, entries: Mapping[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(packed + orjson.dumps(entries))[:12]


def _refit_command(folder: Path) -> str:
    return f"stancewatch adapt {folder / LABELS_FILE} --out {folder}"
