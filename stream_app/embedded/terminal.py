"""What a run tells the person who started it. On a terminal that includes a progress bar and a closing table."""

import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from stream_app.aggregate.record import Net
from stream_app.config.monitoring import seconds
from stream_app.detect import Alert
from stream_app.embedded.checkpoint import ALERTS, REJECTED, REPORT
from stream_app.embedded.pipeline import Pipeline, Tally
from stream_app.embedded.results import Results
from stream_app.store.run_files import records
from stream_app.target_monitors import Monitors

_TABLE_TARGETS = 30


class Terminal:
    def __init__(self, stream: TextIO | None = None, *, keeps_output: bool = True) -> None:
        """Messages go to `stream`, or to stderr. Without `keeps_output` they name no files, which will be gone."""
        self._stream, self._keeps_output = stream, keeps_output
        self._print: Callable[[str], None] = self._print_plainly

    def say(self, message: str) -> None:
        self._print(_printable(message))

    def alert(self, alert: Alert) -> None:
        self.say(f"ALERT {alert['detected_at']} {alert['kind']} {alert['target']}: {alert['summary']}")
        if alert["drivers"]:
            self.say("      driven by " + ", ".join(driver["name"] for driver in alert["drivers"]))

    @contextmanager
    def progress(self, pipeline: Pipeline) -> Iterator[Callable[[], None]]:
        """Gives the function that brings the bar up to date."""
        if not self._file.isatty():
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import Progress

        tally, feed = pipeline.tally, pipeline.feed
        with Progress(console=Console(file=self._file), transient=True) as bar:
            reading = bar.add_task("Reading", total=feed.total_bytes or None)
            scoring = bar.add_task("Scoring", total=None, visible=False)

            def update() -> None:
                bar.update(reading, completed=feed.bytes_read, visible=pipeline.holding)
                bar.update(
                    scoring,
                    description=f"Scored {tally.scored:,} of {tally.read:,} posts read",
                    completed=tally.scored,
                    total=tally.scored + len(pipeline.spool) if feed.ended else None,
                    visible=not pipeline.holding,
                )

            self._print = lambda message: bar.console.out(message, highlight=False)
            try:
                yield update
            finally:
                self._print = self._print_plainly

    def summary(self, tally: Tally, results: Results, folder: Path, url: str | None) -> None:
        if self._file.isatty() and (posts := results.ledger.posts_by_target()):
            self._print_table(Counter(posts), results.monitors, folder)
        self.say(f"Posts read: {tally.read:,}. About a target: {tally.matched:,}. Notices: {tally.notices:,}.")
        if tally.rejected:
            self.say(f"Records rejected: {tally.rejected:,}. See {folder / REJECTED}")
        if late := results.monitors.late:
            self.say(f"Mentions too late for their windows: {late:,}. See `lateness` in the configuration.")
        if dropped := sum(monitor.dropped for monitor in results.monitors.values()):
            self.say(f"Mentions in no window, because too many were dated in the future: {dropped:,}. Check the clock.")
        if self._keeps_output:
            self.say(f"The report is {folder / REPORT}")
        if url:
            self.say(f"The page is at {url} until you press Ctrl-C.")
        elif self._keeps_output:
            self.say(f"To explore the posts: stancewatch serve {shlex.quote(str(folder))}")

    @property
    def _file(self) -> TextIO:
        return self._stream or sys.stderr

    def _print_plainly(self, message: str) -> None:
        print(message, file=self._file, flush=True)

    def _print_table(self, posts: Counter[str], monitors: Monitors, folder: Path) -> None:
        from rich.console import Console
        from rich.table import Column, Table

        alerts = Counter(alert["target"] for alert in records(folder / ALERTS))
        numbers = (Column(name, justify="right") for name in ("Posts", "Alerts", "Net stance", "Net sentiment"))
        table = Table("Target", *numbers, "Top aspects", box=None, caption_justify="left")
        for target, count in posts.most_common(_TABLE_TARGETS):
            cells = [_printable(target), f"{count:,}", str(alerts[target])]
            if target in monitors and (last := monitors[target].finish().aggregates):
                window = max(last, key=lambda record: (seconds(record["window"]), record["end"]))
                table.caption = f"Nets (95% interval) and aspects: each target's last {window['window']}."
                cells += [
                    _net(window[measure]) if window["enough"] else "few voices" for measure in ("stance", "sentiment")
                ]
                cells.append(_printable(", ".join(aspect["name"] for aspect in window["aspects"][:3])))
            table.add_row(*cells)
        Console(file=self._file, markup=False, emoji=False).print(table)
        if len(posts) > _TABLE_TARGETS:
            self.say(f"… and {len(posts) - _TABLE_TARGETS:,} more targets.")


def _net(shares: Net) -> str:
    return f"{shares['net']:+.2f} ({shares['net_low']:+.2f}, {shares['net_high']:+.2f})"


def _printable(text: str) -> str:
    """Names and phrases come from posts, which must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
