"""Stancewatch from Python: score texts or a data frame's column, and feed a monitor."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from os import PathLike
from pathlib import Path
from typing import Any

from stream_app.config import load_settings
from stream_app.enrich import Enricher, Model
from stream_app.enrich.local import LocalBackend
from stream_app.enriched import DIMENSIONS, STANCES, EnrichedPost
from stream_app.errors import UsageError
from stream_app.match import Matcher
from stream_app.monitor import Emitted, mentions_of
from stream_app.parse.dispatch import parse_value
from stream_app.parse.origin import Origin
from stream_app.records import Post, Rejected
from stream_app.target_monitors import Monitors

_BATCH_POSTS = 500
_COLUMNS = ("stance", *STANCES, "sentiment", "net_sentiment", *DIMENSIONS)

Location = str | PathLike[str]


class Scorer:
    """The model and its targets. Loading takes about a second, so keep one; threads may share it."""

    def __init__(
        self, targets: Sequence[str] = (), *, config: Location | None = None, model: Location | None = None
    ) -> None:
        """The arguments are those of `--target`, `--config` and `--model`."""
        names = [targets] if isinstance(targets, str) else targets
        self.settings = load_settings(Path(config) if config else None, names, Path(model) if model else None)
        self.model = Model.of(self.settings)
        self._matcher = Matcher(self.settings.targets)
        self._enricher, self._backend = Enricher(self.model), LocalBackend(self.model)
        self._calls = count()

    def score(
        self, records: Iterable[str | Mapping[str, Any]], *, target: str | None = None, tokens: bool = False
    ) -> list[EnrichedPost]:
        """One enriched post for each post, in order. A record is a text, or a dict in any input format.

        With `target`, every post is scored toward it, named or not. A record that cannot be used raises `UsageError`.
        """
        if isinstance(records, str | Mapping) or hasattr(records, "columns"):  # each would iterate as something else
            raise UsageError("give a list of texts or dicts, such as [text], frame['text'] or frame.to_dict('records')")
        posts = self._posts(records, target)
        batches = iter(lambda: [(post, self._matcher.match(post)) for post in islice(posts, _BATCH_POSTS)], [])
        enrich = partial(self._enricher.enrich, backend=self._backend, tokens=tokens)
        with ThreadPoolExecutor(2) as lanes:  # one batch is tokenised or decoded while the other is in the model
            return [post for batch in lanes.map(enrich, batches) for post in batch]

    def columns(self, texts: Iterable[Any], target: str) -> dict[str, list[Any]]:
        """Flat scores toward `target`, for `frame.assign(**columns)`.

        A missing text, or one in a language that the model does not know, has None in every column.
        """
        cells = [text if isinstance(text, str) and text.strip() else None for text in texts]
        posts = iter(self.score(filter(None, cells), target=target))
        rows = [_flat(next(posts)) if cell else {} for cell in cells]
        return {name: [row.get(name) for row in rows] for name in _COLUMNS}

    def _posts(self, records: Iterable[str | Mapping[str, Any]], target: str | None) -> Iterator[Post]:
        now, call = datetime.now(UTC), next(self._calls)
        for index, record in enumerate(records):
            origin = Origin(f"{call}:{index}", now, self.settings.input)  # an id made from it is new in each call
            for item in parse_value(dict(record) if isinstance(record, Mapping) else {"text": record}, "-", origin):
                if isinstance(item, Rejected):
                    raise UsageError(f"record {index} cannot be used: {item.reason}")
                if isinstance(item, Post):
                    item.target = target or item.target
                    yield item


class Monitor:
    """Rolling aggregates and alerts over a scorer's posts, with that scorer's settings."""

    def __init__(self, scorer: Scorer) -> None:
        self._monitors = Monitors(scorer.settings, scorer.model)

    @property
    def late(self) -> int:
        """Mentions that came more than `lateness` behind the watermark, and are in no window."""
        return self._monitors.late

    def add(self, posts: Iterable[EnrichedPost]) -> None:
        """Queue posts, in any order. A repeated source and id counts once."""
        self._monitors.add(mention for post in posts for mention in mentions_of(post))

    def advance(self, watermark: datetime) -> Emitted:
        """Count the posts before `watermark`, as no older ones are expected. Gives `.aggregates` and `.alerts`."""
        if watermark.tzinfo is None:
            raise UsageError("the watermark needs a time zone, such as tzinfo=datetime.UTC")
        return _joined(self._monitors.advance(watermark.timestamp()))

    def finish(self) -> Emitted:
        """What is left if the input ends here. The monitor does not change, and can be fed further."""
        return _joined(self._monitors.finish())

    def forget(self, source: str, post_id: str) -> None:
        """A deleted post still counts, but is no longer an alert's example."""
        for monitor in self._monitors.values():
            monitor.forget(source, post_id)


def _joined(parts: Iterable[Emitted]) -> Emitted:
    joined = Emitted([], [])
    for part in parts:
        joined.aggregates.extend(part.aggregates)
        joined.alerts.extend(part.alerts)
    return joined


def _flat(post: EnrichedPost) -> dict[str, Any]:
    if not post["supported"]:
        return {}
    stance, sentiment = post["targets"][0]["stance"], post["targets"][0]["sentiment"]
    return {
        **stance,
        **post["vad"],
        "stance": stance["label"],
        "sentiment": sentiment["label"],
        "net_sentiment": sentiment["positive"] - sentiment["negative"],
    }
