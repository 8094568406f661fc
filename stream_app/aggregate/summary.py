"""From the rows of many windows to their aggregates, with the arithmetic done for all of them at once."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from stream_app.aggregate.mention import HEADS
from stream_app.aggregate.record import Aggregate, AspectSummary, Part, SentimentShares, rfc3339
from stream_app.aggregate.rows import UNSUPPORTED, Names, run_starts
from stream_app.aggregate.shares import Correction, moments
from stream_app.aggregate.voices import Voices
from stream_app.config.monitoring import seconds, step_seconds

TOP_ASPECTS = 10
_NEUTRAL_VAD = 3.0
_DIGITS = 4


class Summariser:
    def __init__(self, target: str, corrections: Mapping[str, Correction], min_voices: int, names: Names) -> None:
        self._target = target
        self._corrections = [corrections[head] for head in HEADS]
        self._min_voices = min_voices
        self._names = names

    def aggregates(self, window: str, rows: np.ndarray, ends: np.ndarray) -> list[Aggregate]:
        """The records of the windows that end before the buckets `ends`, which ascend."""
        step, length = step_seconds(window), seconds(window)
        first, last = np.searchsorted(rows["bucket"], [ends - length // step, ends])
        rows, first, last = rows[first[0] : last[-1]], first - first[0], last - first[0]
        voices = Voices(rows, first, last)

        scores = voices.rows["scores"].astype(float)
        features = [moments(scores[:, 2 * head : 2 * head + 2]) for head in range(len(HEADS))]
        sums = [voices.totals(columns) for columns in features]
        heard = sums[0][:, 0]
        shares = [_rounded(c.estimate(s)) for c, s in zip(self._corrections, sums, strict=True)]
        vad = voices.totals(scores[:, 6:] - _NEUTRAL_VAD) / np.maximum(heard, 1)[:, None] + _NEUTRAL_VAD

        unsupported, supported = _count_posts(rows, rows["text"] != UNSUPPORTED, 2, first, last).T
        voice_counts = np.minimum(np.rint(heard * voices.scale).astype(int), supported)
        columns = zip(
            rfc3339(ends * step - length),
            rfc3339(ends * step),
            np.stack([supported + unsupported, voice_counts, unsupported], axis=1).tolist(),
            _rounded((supported - voice_counts) / np.maximum(supported, 1)),
            *shares,
            _rounded(vad),
            self._aspects(voices, supported),
            *(self._split(field, rows, first, last, voices, features, sums) for field in ("source", "lang")),
            strict=True,
        )
        return [
            {
                "target": self._target,
                "window": window,
                "start": start,
                "end": end,
                "posts": counts[0],
                "voices": counts[1],
                "enough": counts[1] >= self._min_voices,
                "unsupported": counts[2],
                "amplification": amplification,
                "stance": {
                    "favor": s[0],
                    "against": s[1],
                    "none": s[2],
                    "net": s[3],
                    "net_low": s[4],
                    "net_high": s[5],
                },
                "sentiment": _sentiment(toward),
                "post_sentiment": _sentiment(overall),
                "vad": {"valence": feel[0], "arousal": feel[1], "dominance": feel[2]},
                "aspects": aspects,
                "platforms": platforms,
                "languages": languages,
            }
            for start, end, counts, amplification, s, toward, overall, feel, aspects, platforms, languages in columns
        ]

    def _split(
        self,
        field: str,
        rows: np.ndarray,
        first: np.ndarray,
        last: np.ndarray,
        voices: Voices,
        features: list[np.ndarray],
        sums: list[np.ndarray],
    ) -> list[dict[str, Part]]:
        codes = np.unique(rows[field])
        posts = _count_posts(rows, np.searchsorted(codes, rows[field]), len(codes), first, last)
        window, part = np.nonzero(posts)
        if len(codes) > 1:
            voice_part = np.searchsorted(codes, voices.rows[field])
            sums = [voices.totals(columns, voice_part, len(codes)) for columns in features[:2]]
        stance, sentiment = (head[window * len(codes) + part] for head in sums[:2])
        heard = np.minimum(np.rint(stance[:, 0] * voices.scale[window]).astype(int), posts[window, part])
        split: list[dict[str, Part]] = [{} for _ in first]
        for w, code, count, voice_count, stance_net, sentiment_net in zip(
            window.tolist(),
            codes[part].tolist(),
            posts[window, part].tolist(),
            heard.tolist(),
            _rounded(self._corrections[0].net(stance)),
            _rounded(self._corrections[1].net(sentiment)),
            strict=True,
        ):
            split[w][self._names[code]] = {
                "posts": count,
                "voices": voice_count,
                "stance_net": stance_net,
                "sentiment_net": sentiment_net,
            }
        return split

    def _aspects(self, voices: Voices, supported: np.ndarray) -> list[list[AspectSummary]]:
        """Each window's aspects with the most voices."""
        entry, slot = np.nonzero((voices.rows["aspects"] != 0)[voices.row])
        row, weight = voices.row[entry], voices.weight[entry]
        cells, cell = np.unique(voices.window[entry] << 32 | voices.rows["aspects"][row, slot], return_inverse=True)
        window, codes = np.divmod(cells, 1 << 32)
        heard = np.bincount(cell, weight)
        net = np.bincount(cell, weight * voices.rows["aspect_nets"][row, slot]) / heard
        posts = np.minimum(np.rint(np.bincount(cell, voices.posts[entry]) * voices.scale[window]), supported[window])

        order = np.lexsort((-heard, window))
        position = np.arange(len(order))
        top = order[position - np.maximum.accumulate(position * run_starts(window)) < TOP_ASPECTS]
        names = self._names
        summaries: list[AspectSummary] = [
            {"name": names[code], "posts": count, "net": mean}
            for code, count, mean in zip(
                codes[top].tolist(), posts[top].astype(int).tolist(), _rounded(net[top], 2), strict=True
            )
        ]
        bounds = np.searchsorted(window[top], np.arange(voices.windows + 1)).tolist()
        return [summaries[start:stop] for start, stop in pairwise(bounds)]


def _count_posts(rows: np.ndarray, part: np.ndarray, parts: int, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Exact posts as [window, part]."""
    edges = np.union1d(first, last)
    edge_after = np.repeat(np.arange(1, len(edges)), np.diff(edges))
    counts = np.bincount(edge_after * parts + part, rows["posts"], len(edges) * parts).astype(int)
    before_edge = counts.reshape(len(edges), parts).cumsum(axis=0)
    return before_edge[np.searchsorted(edges, last)] - before_edge[np.searchsorted(edges, first)]


def _sentiment(s: list[float]) -> SentimentShares:
    return {"positive": s[0], "negative": s[1], "neutral": s[2], "net": s[3], "net_low": s[4], "net_high": s[5]}


def _rounded(values: np.ndarray, digits: int = _DIGITS) -> list:
    return (values.round(digits) + 0.0).tolist()  # adding zero turns -0.0 into 0.0
