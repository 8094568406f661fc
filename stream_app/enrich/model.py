"""A model folder: five graphs, a tokenizer and `model.json`, with any adapted targets on top."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import orjson
from tokenizers import Tokenizer

from stream_app.adapt.adapters import INDEX_FILE, Adapters, ByName, load_adapters
from stream_app.enrich.graphs import SHIPPED
from stream_app.errors import UsageError
from stream_app.pieces import Reader

FORMAT = 1


@dataclass(frozen=True)
class Model:
    path: Path  # the folder with the graphs
    card: dict[str, Any]  # model.json
    adapters: Adapters | None = None

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """The shipped model, or the folder that `adapt` or `train` wrote."""
        adapters = load_adapters(path) if path and (path / INDEX_FILE).exists() else None
        path = (adapters.base if adapters else path) or SHIPPED
        try:
            card = orjson.loads((path / "model.json").read_bytes())
        except (OSError, orjson.JSONDecodeError):
            raise UsageError(f"{path} is not a model: give the folder that `adapt` or `train` wrote") from None
        if card["format"] > FORMAT:
            raise UsageError(f"{path} has model format {card['format']}: upgrade Stancewatch to read it")
        if adapters:
            adapters.require_weights(card["version"])
        return cls(path, card, adapters)

    @property
    def weights_version(self) -> str:
        """A digest of the graphs and the tokenizer."""
        return self.card["version"]

    @property
    def version(self) -> str:
        return f"{self.weights_version}+{self.adapters.version}" if self.adapters else self.weights_version

    @cached_property
    def error_rates(self) -> dict[str, Any]:
        """By head, on targets that training never saw; under "targets", those of adapted targets."""
        adapted = self.adapters.targets.items() if self.adapters else ()
        own = {name: {"stance": adapter.error_rates} for name, adapter in adapted if adapter.error_rates}
        return self.card["error_rates"] | {"targets": ByName(own)}

    @cached_property
    def reader(self) -> Reader:
        return Reader(Tokenizer.from_file(str(self.path / "tokenizer.json")), self.card["padding_id"])
