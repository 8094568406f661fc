"""Copies of a text: they are no new voice, and enough of them are amplification."""

from collections import OrderedDict
from typing import Any, NamedTuple

_MEMORY_SECONDS = 86400
_MAX_TEXTS = 50_000
_PAUSE_SECONDS = 3600


class Run(NamedTuple):
    """Copies of one text that have kept up their share of the target's posts."""

    started: float
    latest: float
    copies: int
    posts_before: int  # the target's, when the run began


class Copies:
    def __init__(self, min_share: float) -> None:
        self._min_share = min_share
        self._runs: OrderedDict[int, Run] = OrderedDict()  # by fingerprint, the least recently seen first
        self._posts = 0

    def see(self, fingerprint: int, time: float) -> Run | None:
        """Count a post. Returns its text's run, or None if the text is new."""
        runs = self._runs
        while runs and (len(runs) > _MAX_TEXTS or time - next(iter(runs.values())).latest > _MEMORY_SECONDS):
            runs.popitem(last=False)
        self._posts += 1
        run = runs.pop(fingerprint, None)
        if run and time - run.latest <= _PAUSE_SECONDS and run.copies + 1 >= self._min_share * self._span(run):
            runs[fingerprint] = Run(run.started, time, run.copies + 1, run.posts_before)
        else:
            runs[fingerprint] = Run(time, time, 1, self._posts - 1)
        return run and runs[fingerprint]

    def share(self, run: Run) -> float:
        return run.copies / self._span(run)

    def state(self) -> dict[str, Any]:
        return {"posts": self._posts, "runs": [(text, *run) for text, run in self._runs.items()]}

    def load(self, state: dict[str, Any]) -> None:
        self._posts = state["posts"]
        self._runs = OrderedDict((text, Run(*run)) for text, *run in state["runs"])

    def _span(self, run: Run) -> int:
        return self._posts - run.posts_before
