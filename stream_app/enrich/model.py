"""A model folder: five graphs, a tokenizer and `model.json`, with any adapted targets on top."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import orjson
from tokenizers import Tokenizer

from stream_app.adapt.adapters import Adapters, ByName, adapters_in
from stream_app.config import Settings
from stream_app.config.targets import Target
from stream_app.enrich.graphs import SHIPPED
from stream_app.errors import UsageError
from stream_app.pieces import Reader

log = logging.getLogger(__name__)

FORMAT = 1


@dataclass(frozen=True)
class Model:
    path: Path  # the folder with the graphs
    card: dict[str, Any]  # model.json
    adapters: Adapters | None = None

    @classmethod
    def of(cls, settings: Settings, store: Path | None = None) -> Self:
        """The configured model. `store` is the one in use, if it is not the configured one."""
        return cls.load(settings.model, settings.targets, [store or settings.store.path])

    @classmethod
    def load(cls, path: Path | None = None, targets: Sequence[Target] = (), stores: Sequence[Path] = ()) -> Self:
        """The shipped model, or the folder that `adapt` or `train` wrote.

        One that was adapted to other weights is fitted again. `targets` and `stores` supply what its folder lacks.
        """
        adapters = adapters_in(path)
        model = cls._base(path, adapters)
        if not adapters:
            return model
        if adapters.weights_version != model.weights_version:
            from stream_app.adapt.refit import refit

            adapters = refit(adapters, model, targets, stores)
        if remnants := [name for name, adapter in adapters.targets.items() if not adapter.error_rates]:
            log.warning(
                f"{path} was adapted to earlier weights, and its labels for {remnants} are gone: only what it learnt "
                f"of words still applies. To mend it: stancewatch adapt LABELS --out {path}"
            )
        return replace(model, adapters=adapters)

    @classmethod
    def unadapted(cls, path: Path | None = None) -> Self:
        """The weights under that model, without its adapted targets."""
        return cls._base(path, adapters_in(path))

    @classmethod
    def _base(cls, path: Path | None, adapters: Adapters | None) -> Self:
        path = (adapters.base if adapters else path) or SHIPPED
        try:
            card = orjson.loads((path / "model.json").read_bytes())
        except (OSError, orjson.JSONDecodeError):
            raise UsageError(f"{path} is not a model: give the folder that `adapt` or `train` wrote") from None
        if card["format"] > FORMAT:
            raise UsageError(f"{path} has model format {card['format']}: upgrade Stancewatch to read it")
        return cls(path, card)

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
