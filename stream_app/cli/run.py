"""`stancewatch run`: the whole pipeline in one process."""

import argparse
from pathlib import Path

from stream_app.cli.input_options import add_input_options, input_settings_from
from stream_app.cli.options import add_settings_options, settings_from
from stream_app.cli.page_options import add_page_options, with_page_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_settings_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--follow", action="store_true", help="keep reading the files as they grow")
    earlier = parser.add_mutually_exclusive_group()
    for choice, effect in (("resume", "add to"), ("overwrite", "replace")):
        earlier.add_argument(
            f"--{choice}", dest="earlier", action="store_const", const=choice, help=f"{effect} an earlier run in DIR"
        )
    parser.add_argument("--serve", action="store_true", help="also serve the page and /metrics, and stay up")
    add_page_options(parser)


def run(args: argparse.Namespace) -> None:
    from stream_app.embedded.feed import Inputs
    from stream_app.embedded.run import Job, run_job
    from stream_app.embedded.terminal import Terminal

    settings = with_page_options(args, settings_from(args))
    inputs = Inputs(list(dict.fromkeys(args.inputs)), input_settings_from(args, settings), args.follow)
    run_job(Job(inputs, settings, args.out, args.earlier, args.serve), Terminal())
