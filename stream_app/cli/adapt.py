"""`stancewatch adapt`: learn targets from rows of text, target and stance."""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from stream_app.adapt.label_files import read_labels
from stream_app.adapt.labels import LabelRow
from stream_app.adapt.update import MAX_LABELS, adapt
from stream_app.cli.input_options import add_reading_options, input_settings_from
from stream_app.cli.options import add_settings_options, settings_from
from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError
from stream_app.records import Rejected

MAX_SHOWN_REJECTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labels", nargs="+", metavar="LABELS", help="CSV, TSV, Excel or JSON Lines with text, target and stance"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the model to write, or to add to")
    add_settings_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    reading = input_settings_from(args, settings)
    default_target = args.target[0] if len(args.target) == 1 else None
    rows = (label for name in args.labels for label in _labels(name, reading, default_target))
    for report in adapt(list(islice(rows, MAX_LABELS + 1)), args.out, settings.model, settings.targets):
        print(report.summary)
    print(f"Wrote {args.out}. Use it with --model {args.out}")


def _labels(name: str, settings: InputSettings, default_target: str | None) -> Iterator[LabelRow]:
    used = skipped = 0
    for row in read_labels(name, settings, default_target):
        if isinstance(row, Rejected):
            skipped += 1
            if skipped <= MAX_SHOWN_REJECTS:
                print(f"stancewatch: skipped {row.position}: {row.reason}", file=sys.stderr)
        else:
            used += 1
            yield row
    if not used:
        raise StancewatchError(f"{name} has no usable labels: each row needs a text, a target and a stance")
    if skipped:
        print(f"stancewatch: skipped {skipped} of the {used + skipped} rows of {name}", file=sys.stderr)
