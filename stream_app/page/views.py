"""The answers to the API's reads: each is a function of the store and the request's parameters."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from stream_app.aggregate import Aggregate
from stream_app.aggregate.record import rfc3339
from stream_app.config.monitoring import MonitorSettings, seconds
from stream_app.enriched import EnrichedPost
from stream_app.page import parameters
from stream_app.store import labels, posts, results, topics
from stream_app.store.period import ALL_TIME, Period
from stream_app.store.posts import PostFilter

Json = dict[str, Any]

_TARGETS_PER_PAGE = 12
_OVERVIEW_POINTS = 100
_CHART_ALERTS = 200
_MAX_COUNT = 10_000
_CHARTED = ("posts", "voices", "enough", "amplification", "stance", "sentiment", "vad")


class Views:
    def __init__(self, db: sqlite3.Connection, settings: MonitorSettings) -> None:
        self._db = db
        self._categories = settings.categories
        self._min_voices = settings.min_voices

    def status(self, _: parameters.Parameters) -> Json:
        extent = results.extent(self._db)
        return {
            "targets": [{"name": name, "posts": count} for name, count in results.targets(self._db).items()],
            "windows": results.windows(self._db),
            **(_times(extent) if extent else {"since": None, "until": None}),
            "revision": results.revision(self._db),
        }

    def overview(self, asked: parameters.Overview) -> Json:
        stored = results.targets(self._db)
        names = [name for name in stored if asked.q.casefold() in name.casefold()]
        shown = names[asked.offset : asked.offset + _TARGETS_PER_PAGE]
        period, window = self._frame(asked, shown[len(shown) // 2] if shown else "")
        if asked.since or asked.until:
            stored = {
                name: posts.count(self._db, PostFilter(target=name).expression(), asked.period()) for name in shown
            }
        return {
            **_times(period),
            "window": window,
            "total": len(names),
            "targets": [self._line(name, window, period, _OVERVIEW_POINTS) | {"posts": stored[name]} for name in shown],
        }

    def series(self, asked: parameters.Series) -> Json:
        period, window = self._frame(asked, asked.target)
        return {**_times(period), "window": window, **self._line(asked.target, window, period, asked.points)}

    def topics(self, asked: parameters.Topics) -> Json:
        since, phrases = topics.rising(self._db, asked.target, self._charted_period(asked))
        return {
            "aspects": topics.aspects(self._db, asked.target, asked.period(), self._categories),
            "rising_since": rfc3339([since])[0],
            "phrases": phrases,
            "amplified": topics.amplified(self._db, asked.target, asked.period()),
        }

    def alerts(self, asked: parameters.Alerts) -> Json:
        only = asked.model_dump(include={"kind", "direction"})
        return {"alerts": results.alerts(self._db, asked.target, asked.period(), asked.limit, **only)}

    def alert(self, asked: parameters.OneAlert) -> Any:
        return results.alert(self._db, asked.id)

    def posts(self, asked: parameters.PostPage) -> Json:
        wanted = self._filter(asked)
        found = posts.newest(self._db, wanted, asked.limit + 1, asked.cursor)
        keys = list(found)[: asked.limit]
        more = len(found) > len(keys) or asked.cursor is not None
        total = posts.count(self._db, wanted.expression(), wanted.period, _MAX_COUNT + 1) if more else len(keys)
        return {
            "total": min(total, _MAX_COUNT),
            "total_is_capped": total > _MAX_COUNT,
            "posts": [self._labelled(found[key]) for key in keys],
            "cursor": str(keys[-1]) if len(found) > len(keys) else None,  # too long for a JavaScript number
        }

    def queue(self, asked: parameters.NextLabels) -> Json:
        return {
            "posts": labels.queue(self._db, asked.target, asked.kind, asked.limit),
            "labels": labels.counts(self._db, asked.target),
        }

    def label(self, given: parameters.Label) -> Json | None:
        if given.stance is None:
            labels.withdraw(self._db, given.source, given.id, given.target)
        elif not labels.put(self._db, given.source, given.id, given.target, given.stance, given.origin):
            return None
        return {"labels": labels.counts(self._db, given.target)}

    def every_post(self, asked: parameters.PostSearch) -> Iterator[Json]:
        return map(self._labelled, posts.every(self._db, self._filter(asked)))

    def every_aggregate(self, asked: parameters.Aggregates) -> Iterator[Aggregate]:
        return results.aggregates(self._db, asked.target, asked.window, asked.period())

    def every_label(self, _: parameters.Parameters) -> Iterator[Json]:
        return labels.every(self._db)

    def _charted_period(self, asked: parameters.During) -> Period:
        return asked.period(results.extent(self._db) or Period(0, 0))

    def _frame(self, asked: parameters.Windowed, target: str) -> tuple[Period, str | None]:
        period = self._charted_period(asked)
        return period, asked.window or results.fitting_window(self._db, target, period)

    def _line(self, target: str, window: str | None, period: Period, points: int) -> Json:
        values: dict[int, Any] = results.series(self._db, target, window, period, points) if window else {}
        ends = list(values)
        starts = [max(end - seconds(window or "0s"), ALL_TIME.since) for end in ends]
        return {
            "target": target,
            "points": [
                {"start": start, "end": end, **{key: value[key] for key in _CHARTED}}
                for start, end, value in zip(rfc3339(starts), rfc3339(ends), values.values(), strict=True)
            ],
            "last": self._details(values[ends[-1]]) if ends else None,
            "alerts": results.alerts(self._db, target, period, _CHART_ALERTS, examples=False),
        }

    def _details(self, aggregate: Json) -> Json:
        return {"aspects": aggregate["aspects"]} | {
            split: {
                name: part | {"enough": part["voices"] >= self._min_voices} for name, part in aggregate[split].items()
            }
            for split in ("platforms", "languages")
        }

    def _filter(self, asked: parameters.PostSearch) -> PostFilter:
        fields = asked.model_dump(include=set(parameters.PostSearch.model_fields) - {"since", "until"})
        return PostFilter(asked.period(), categories=self._categories, **fields)

    def _labelled(self, post: EnrichedPost) -> Json:
        return {**post, "labels": labels.of_post(self._db, post)}


def _times(period: Period) -> dict[str, str]:
    return dict(zip(period._fields, rfc3339(period), strict=True))
