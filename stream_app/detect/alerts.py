"""Feeds one target's mentions to the detectors, and turns what they find into one explained alert per episode."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from stream_app.aggregate.aspects import Categories
from stream_app.aggregate.mention import HEADS, Mention, digest
from stream_app.aggregate.record import rfc3339
from stream_app.aggregate.shares import Correction, moments
from stream_app.config.monitoring import MonitorSettings, seconds
from stream_app.detect.copies import Copies, Run
from stream_app.detect.explain import example, explain
from stream_app.detect.record import Alert, Driver, Example, Kind, Move
from stream_app.detect.shift import UNIT, VOICE, Shift, ShiftDetector, Split
from stream_app.detect.speakers import Speakers
from stream_app.detect.trail import Trail
from stream_app.detect.volume import Spike, VolumeDetector

SHIFT_HEADS: dict[Kind, str] = {"stance_shift": "stance", "sentiment_shift": "target_sentiment"}
SHIFT_BUDGET, VOLUME_BUDGET = 0.98, 0.02  # each detector's part of the false alarms allowed
_CRITICAL_SHIFT = 0.5
_MAX_MODELS = 3
_NET = (1, -1)  # of two sides


class _Episode(NamedTuple):
    kind: Kind
    direction: Literal["up", "down"]
    started: float
    detected: float


class Alerter:
    def __init__(self, target: str, settings: MonitorSettings, corrections: Mapping[str, Correction]) -> None:
        self._target = target
        self._settings = settings.alerts
        self._corrections = corrections
        self._categories = Categories(settings.categories)
        self._budget = seconds(settings.alerts.false_alarm_every)
        self._episode_seconds = seconds(settings.alerts.episode)
        self.clock = -1e18  # the newest mention's time: a late one is heard when it comes
        self._copies = Copies(settings.alerts.copy_share)
        self._speakers = Speakers()
        self._volume = VolumeDetector(self._budget / VOLUME_BUDGET, settings.alerts.spike_ratio)
        self._shifts: dict[str, ShiftDetector] = {}  # by model version: each is compared only with itself
        self._last_found: dict[Kind, tuple[str, float]] = {}  # direction and time
        self.trail = Trail()

    def hear(self, mentions: Sequence[Mention]) -> list[Alert]:
        """Take the next distinct mentions, in order of time."""
        alerts: list[Alert | None] = []
        voices: dict[str, list[tuple[int, float, list[float]]]] = {}
        for mention in mentions:
            now = self.clock = max(self.clock, mention.time)
            if run := self._copies.see(mention.fingerprint, now):
                if run.copies == self._settings.min_copies:
                    alerts.append(self._amplification(run, mention))
            elif self._speakers.admit(mention.author, now):
                number = self.trail.append(mention)
                if spike := self._volume.count(mention.time):
                    alerts.append(self._spike(spike, number))
                if mention.supported:
                    voices.setdefault(mention.model, []).append((number, now, mention.scores))
        alerts += [self._shift(model, shift) for model, shift in self._find_shifts(voices)]
        if mentions:
            self.trail.prune()
        return sorted(filter(None, alerts), key=lambda alert: (alert["detected_at"], alert["kind"]))

    def state(self) -> dict[str, Any]:
        return {
            "clock": self.clock,
            "last_found": self._last_found,
            "shifts": {model: detector.histories for model, detector in self._shifts.items()},
            **{name: part.state() for name, part in self._parts().items()},
        }

    def load(self, state: dict[str, Any]) -> None:
        self.clock, self._last_found = state["clock"], state["last_found"]
        for model, histories in state["shifts"].items():
            self._detector(model).histories = {kind: np.frombuffer(histories[kind], VOICE) for kind in SHIFT_HEADS}
        for name, part in self._parts().items():
            part.load(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"copies": self._copies, "speakers": self._speakers, "volume": self._volume, "trail": self.trail}

    def _detector(self, model: str) -> ShiftDetector:
        least = {kind: self._settings.min_shift * self._corrections[head].slope for kind, head in SHIFT_HEADS.items()}
        self._shifts[model] = self._shifts.pop(model, ShiftDetector(self._budget / SHIFT_BUDGET, least))
        if len(self._shifts) > _MAX_MODELS:
            del self._shifts[next(iter(self._shifts))]
        return self._shifts[model]

    def _find_shifts(self, voices: dict[str, list[tuple[int, float, list[float]]]]) -> list[tuple[str, Shift]]:
        found = []
        for model, heard in voices.items():
            numbers, times, scores = zip(*heard, strict=True)
            units = np.rint(np.array(scores) * UNIT)
            rows = {kind: np.empty(len(heard), VOICE) for kind in SHIFT_HEADS}
            for kind, row in rows.items():
                row["number"], row["time"], row["probabilities"] = numbers, times, units[:, _columns(kind)]
            found += [(model, shift) for shift in self._detector(model).update(rows)]
        return sorted(found, key=lambda entry: max(split.after["number"][-1] for split in entry[1].values()))

    def _shift(self, model: str, shift: Shift) -> Alert | None:
        """Stance comes first: it names an alert that holds both, and sentiment that follows it is the same episode."""
        kind, split = next(iter(shift.items()))
        raw_before, raw_after = (np.mean(voices["probabilities"] @ _NET) / UNIT for voices in split)
        sign = 1 if raw_after > raw_before else -1
        episode = _Episode(kind, "up" if sign > 0 else "down", *split.after["time"][[0, -1]].tolist())
        is_new = self._is_new(episode)
        self._last_found["sentiment_shift"] = self._last_found[kind]
        if not is_new:
            return None

        oldest, (first, newest) = split.before["number"][0], split.after["number"][[0, -1]].tolist()
        trail = [(n, m) for n, m in self.trail.up_to(newest) if n >= oldest and m.supported and m.model == model]
        explanation = explain(
            [voice for number, voice in trail if number < first],
            [voice for number, voice in trail if number >= first],
            lambda voice: sign * float(np.dot(voice.scores[_columns(kind)], _NET) - raw_before),
            self._categories,
        )
        moves = [self._move(*entry) for entry in shift.items()]
        changes = " and net ".join(
            f"{move['kind'].removesuffix('_shift')} {'rose' if sign > 0 else 'fell'}"
            f" from {move['before']:+.2f} to {move['after']:+.2f}"
            for move in moves
        )
        summary = f"Net {changes} over {len(split.after):,} voices."
        critical = any(abs(move["after"] - move["before"]) >= _CRITICAL_SHIFT for move in moves)
        return self._alert(episode, moves[0]["before"], moves[0]["after"], summary, explanation, critical, moves[1:])

    def _move(self, kind: Kind, split: Split) -> Move:
        sums = np.stack([moments(voices["probabilities"] / UNIT).sum(axis=0) for voices in split])
        before, after = self._corrections[SHIFT_HEADS[kind]].net(sums, among=sums.sum(axis=0)).round(3).tolist()
        return {"kind": kind, "before": before, "after": after}

    def _spike(self, spike: Spike, newest: int) -> Alert | None:
        episode = _Episode("volume_spike", "up", spike.started, self.clock)
        if not self._is_new(episode):
            return None
        trail = [voice for _, voice in self.trail.up_to(newest)]
        explanation = explain(
            [voice for voice in trail if voice.time < spike.started],
            [voice for voice in trail if voice.time >= spike.started],
            lambda _: 1.0,
            self._categories,
            before_weight=spike.usual / spike.now,
        )
        summary = f"Volume passed {spike.now:,.1f} voices a minute; its usual peak at this time is {spike.usual:,.1f}."
        return self._alert(episode, spike.usual, spike.now, summary, explanation)

    def _amplification(self, run: Run, copy: Mention) -> Alert | None:
        episode = _Episode("amplification", "up", run.started, self.clock)
        if not self._is_new(episode):
            return None
        share = self._copies.share(run)
        summary = f"One text was posted {run.copies:,} times and made up {share:.0%} of posts. It counts as one voice."
        aspects = self._categories.group(copy.aspects)
        drivers: list[Driver] = [{"name": name, "kind": "aspect", "share": 1.0} for name in aspects]
        return self._alert(episode, 0.0, share, summary, (drivers, [example(copy)] if copy.text else []))

    def _is_new(self, episode: _Episode) -> bool:
        """Record a finding, and say whether it turns or stands apart from the last of its kind."""
        last = self._last_found.get(episode.kind)
        self._last_found[episode.kind] = episode.direction, episode.detected
        return not last or last[0] != episode.direction or episode.started - last[1] > self._episode_seconds

    def _alert(
        self,
        episode: _Episode,
        before: float,
        after: float,
        summary: str,
        explanation: tuple[list[Driver], list[Example]],
        critical: bool = False,
        also: Sequence[Move] = (),
    ) -> Alert:
        started_at, detected_at = rfc3339([episode.started, episode.detected])
        return {
            "id": f"{digest(self._target, episode.kind, episode.direction, started_at):016x}",
            "kind": episode.kind,
            "target": self._target,
            "direction": episode.direction,
            "severity": "critical" if critical else "warning",
            "started_at": started_at,
            "detected_at": detected_at,
            "before": round(before, 3),
            "after": round(after, 3),
            "also": list(also),
            "summary": summary,
            "drivers": explanation[0],
            "examples": explanation[1],
        }


def _columns(kind: Kind) -> slice:
    """Where a mention's `scores` hold the two sides of what shifts."""
    first = 2 * HEADS.index(SHIFT_HEADS[kind])
    return slice(first, first + 2)
