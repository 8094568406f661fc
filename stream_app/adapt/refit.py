"""Opens an adapted model on weights other than those it was fitted to.

The folder's own files stay as they are, for processes that still have the old weights. The new fit is kept in a
subfolder, or made at each opening if the folder cannot be written.
"""

import fcntl
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from stream_app.adapt.adapters import REFIT_PREFIX, Adapter, Adapters, ByName, digest, load_adapters, save_adapters
from stream_app.adapt.labels import by_target
from stream_app.config.targets import Target
from stream_app.enrich import Model
from stream_app.errors import UsageError

log = logging.getLogger(__name__)


def refit(old: Adapters, model: Model, configured: Sequence[Target], stores: Sequence[Path]) -> Adapters:
    """`configured` says how mentions are found, for the targets of which the folder does not."""
    definitions = ByName({t.name: t for t in (*configured, *old.definitions) if t.name in old.targets})
    in_order = tuple(definitions[name] for name in old.targets if name in definitions)
    key = digest(old.version.encode(), [target.model_dump() for target in in_order])
    new = replace(old, weights_version=model.weights_version, definitions=in_order)
    subfolder = old.folder / f"{REFIT_PREFIX}{model.weights_version}-{key}"
    with _locked(old.folder):
        try:
            new = replace(new, targets=load_adapters(subfolder).targets)
        except UsageError:  # there is none yet, or a crash cut it short
            new = replace(new, targets=_learn_again(new, model, stores))
            if all(adapter.error_rates for adapter in new.targets.values()):  # else its labels may yet turn up
                with suppress(OSError):
                    subfolder.mkdir(exist_ok=True)
                    save_adapters(subfolder, new.base, new.weights_version, new.targets, new.definitions)
    # Not a checksum of the fit, whose last bits may differ between machines: detectors compare posts by version.
    counts = [adapter.error_rates.get("labels") for adapter in new.targets.values()]
    return replace(new, version=digest(key.encode(), counts))


def _learn_again(adapters: Adapters, model: Model, stores: Sequence[Path]) -> ByName[Adapter]:
    from stream_app.adapt.kept_labels import kept_labels
    from stream_app.adapt.update import learn_targets

    log.warning("fitting %s to the new weights, %s", adapters.folder, model.weights_version)
    labels = by_target(kept_labels(adapters.folder, adapters, stores))
    fitted = {name.casefold(): adapter.without_features() for name, adapter in adapters.targets.items()}
    learn_targets(fitted, {name: labels[name] for name in fitted if name in labels}, model, adapters.definitions)
    return ByName({name: fitted[name.casefold()] for name in adapters.targets})


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One process fits while the others wait. On a disk without locks each fits, and the checksum guards the files."""
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
