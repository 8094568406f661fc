"""`stancewatch demo`: a synthetic stream through the real model, onto the page."""

import argparse
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from stream_app.cli.page_options import add_page_options, with_page_options
from stream_app.config import Settings, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--exit", action="store_true", help="exit at the end of the stream and serve nothing")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the results in this folder")
    parser.add_argument(
        "--overwrite", dest="earlier", action="store_const", const="overwrite", help="replace an earlier run in DIR"
    )
    add_page_options(parser)


def run(args: argparse.Namespace) -> None:
    from stream_app.demo import TARGETS, synthetic_rows
    from stream_app.embedded.feed import Inputs
    from stream_app.embedded.journal import json_lines
    from stream_app.embedded.run import Job, run_job
    from stream_app.embedded.terminal import Terminal

    # Only the page's settings come from the environment: no real receiver may be told of an invented shift.
    settings = with_page_options(args, Settings(targets=TARGETS, page=load_settings().page))
    rows = synthetic_rows(end=datetime.now(UTC).replace(minute=0, second=0, microsecond=0))
    terminal = Terminal(sys.stdout, keeps_output=args.out is not None)
    terminal.say(f"Replaying {len(rows):,} synthetic posts in English and Chinese. All people and brands are invented.")
    with TemporaryDirectory(prefix="stancewatch-demo-") as folder:
        stream = Path(folder, "synthetic.jsonl")
        stream.write_bytes(json_lines(rows))
        inputs, out = Inputs([str(stream)], settings.input), args.out or Path(folder, "out")
        run_job(Job(inputs, settings, out, args.earlier, serve=not args.exit), terminal)
