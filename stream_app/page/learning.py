"""The page's two long jobs. Run as a program, it reads one from stdin and writes its outcome to stdout."""

import pickle
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from stream_app.adapt.adapters import PAGE_FOLDER
from stream_app.adapt.labels import MIN_SAMPLED
from stream_app.config import Settings
from stream_app.config.targets import Target
from stream_app.errors import StancewatchError
from stream_app.records import Post
from stream_app.store import label_copies, labels, posts, results, topics
from stream_app.store.database import connect, transaction
from stream_app.store.period import ALL_TIME

_OWN_TEXTS = 3000
_OTHER_TARGETS = 10
_TERM_SAMPLE = 500


def adapt_to_labels(store_path: Path, settings: Settings) -> dict[str, Any]:
    """Learn from every stored label, into a new folder: one that a pipeline is using never changes under it."""
    from stream_app.adapt.update import adapt

    out = store_path.resolve().parent / PAGE_FOLDER / f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    with closing(connect(store_path)) as db:
        if not (rows := labels.for_learning(db)):
            raise StancewatchError("there are no labels yet: label some posts first")
        targets = [_definition(db, name, settings) for name in {row.target for row in rows}]
        reports = adapt(rows, out, settings.model, targets)
        with transaction(db):  # those removed while it learnt
            label_copies.erase(db, {row[:2] for row in rows} - {row[:2] for row in labels.for_learning(db)})
    learnt = any(report.outcome != "too_few" for report in reports)
    if not learnt:
        shutil.rmtree(out)
    return {"model": str(out) if learnt else None, "min_sampled": MIN_SAMPLED, "reports": list(map(asdict, reports))}


def discover_for_target(store_path: Path, settings: Settings, target: str) -> dict[str, Any]:
    """Other targets' posts are the background: a term that is as common there is no good for matching."""
    from stream_app.discover import discover

    with closing(connect(store_path)) as db:
        stored = results.targets(db)
        if not stored.get(target):
            raise StancewatchError(f"no post about {target!r} is stored")
        definition = _definition(db, target, settings)
        others = [name for name in stored if name != target][:_OTHER_TARGETS]
        sizes = {name: min(_OWN_TEXTS, _OWN_TEXTS * stored[name] // stored[target]) for name in (target, *others)}
        drawn = [(name, post) for name, size in sizes.items() for post in posts.sample(db, name, ALL_TIME, size)]
    found = discover(
        (
            Post.model_validate({**post, "aspects": None, "target": target if name == target else None})
            for name, post in drawn
        ),
        settings.model_copy(update={"targets": (definition,)}),
    )
    return {
        "match": definition.match,
        "query": definition.query,
        "phrases": found.phrases.get(target, []),
        "categories": found.categories,
    }


def _definition(db: sqlite3.Connection, name: str, settings: Settings) -> Target:
    """The configured target or, for a run opened without its configuration, one with the terms seen to match."""
    if configured := next((target for target in settings.targets if target.name == name), None):
        return configured
    terms = topics.matched_terms(name, posts.sample(db, name, ALL_TIME, _TERM_SAMPLE))
    return Target.model_construct(name=name, match=tuple(sorted(terms - {name})))


def _main() -> None:
    name, arguments = pickle.load(sys.stdin.buffer)
    job: Any = {"adapt": adapt_to_labels, "discover": discover_for_target}[name]
    try:
        outcome = {"state": "done", "result": job(**arguments)}
    except StancewatchError as error:
        outcome = {"state": "failed", "error": str(error)}
    sys.stdout.buffer.write(orjson.dumps(outcome))


if __name__ == "__main__":
    _main()
