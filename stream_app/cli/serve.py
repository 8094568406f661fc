"""`stancewatch serve`: the page for a finished run, or for a Kafka deployment."""

import argparse
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from stream_app.cli.options import add_settings_options, settings_from
from stream_app.cli.page_options import add_page_options, with_page_options
from stream_app.errors import UsageError
from stream_app.page import serve_page
from stream_app.store import STORE_FILE, Store
from stream_app.store.run_files import RUN_FILES, load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="the --out folder of a run; without it, follow Kafka"
    )
    add_settings_options(parser)
    add_page_options(parser)


def run(args: argparse.Namespace) -> None:
    settings = with_page_options(args, settings_from(args))
    if args.folder and (missing := [name for name in RUN_FILES if not (args.folder / name).is_file()]):
        raise UsageError(f"{args.folder} has no {missing[0]}: give the --out folder of `stancewatch run`")
    path = args.folder / STORE_FILE if args.folder else settings.store.path
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Store(path, settings.store) as store, serve_page(path, settings) as page, suppress(KeyboardInterrupt):
        print(f"The page is at {page.url} (Ctrl-C stops it)", file=sys.stderr)
        if args.folder:
            load_run(store, args.folder)
            while True:
                time.sleep(3600)
        else:
            from stream_app.store.output_topics import follow_outputs

            follow_outputs(store, settings.kafka)
