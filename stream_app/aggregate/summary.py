"""From the rows of many windows to their aggregates, with the arithmetic done for all of them at once."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from stream_app.aggregate.mention import HEADS
from stream_app.aggregate.record import Aggregate, AspectSummary, Part, SentimentShares, StanceShares, rfc3339
from stream_app.aggregate.rows import UNSUPPORTED, Names, run_starts
from stream_app.aggregate.shares import Correction
from stream_app.aggregate.voices import Spans, Voices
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
        spans = Spans(rows[first[0] : last[-1]], first - first[0], last - first[0])
        voices = Voices(spans)
        heard = voices.sums[0][:, 0]
        shares = [_rounded(head.estimate(sums)) for head, sums in zip(self._corrections, voices.sums, strict=True)]
        vad = voices.totals(voices.vad - _NEUTRAL_VAD) / np.maximum(heard, 1)[:, None] + _NEUTRAL_VAD

        unsupported, supported = spans.posts(spans.rows["text"] != UNSUPPORTED, 2).T
        voice_counts = np.minimum(np.rint(heard * voices.scale).astype(int), supported)
        columns = zip(
            rfc3339(ends * step - length),
            rfc3339(ends * step),
            np.stack([supported + unsupported, voice_counts, unsupported], axis=1).tolist(),
            _rounded((supported - voice_counts) / np.maximum(supported, 1)),
            *shares,
            _rounded(vad),
            self._aspects(voices, supported),
            self._split("source", spans, voices),
            self._split("lang", spans, voices),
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
                "stance": _stance(s),
                "sentiment": _sentiment(toward),
                "post_sentiment": _sentiment(overall),
                "vad": {"valence": feel[0], "arousal": feel[1], "dominance": feel[2]},
                "aspects": aspects,
                "platforms": platforms,
                "languages": languages,
            }
            for start, end, counts, amplification, s, toward, overall, feel, aspects, platforms, languages in columns
        ]

    def _split(self, field: str, spans: Spans, voices: Voices) -> list[dict[str, Part]]:
        codes = np.unique(spans.rows[field])
        posts = spans.posts(np.searchsorted(codes, spans.rows[field]), len(codes))
        window, part = np.nonzero(posts)
        sums = voices.sums
        if len(codes) > 1:
            voice_part = np.searchsorted(codes, voices.rows[field])
            sums = [voices.totals(columns, voice_part, len(codes)) for columns in voices.moments[:2]]
        stance, sentiment = (head[window * len(codes) + part] for head in sums[:2])
        heard = np.minimum(np.rint(stance[:, 0] * voices.scale[window]).astype(int), posts[window, part])
        split: list[dict[str, Part]] = [{} for _ in range(voices.windows)]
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


def _stance(s: list[float]) -> StanceShares:
    return {"favor": s[0], "against": s[1], "none": s[2], "net": s[3], "net_low": s[4], "net_high": s[5]}


def _sentiment(s: list[float]) -> SentimentShares:
    return {"positive": s[0], "negative": s[1], "neutral": s[2], "net": s[3], "net_low": s[4], "net_high": s[5]}


def _rounded(values: np.ndarray, digits: int = _DIGITS) -> list:
    return (values.round(digits) + 0.0).tolist()  # adding zero turns -0.0 into 0.0
