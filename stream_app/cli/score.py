"""`stancewatch score`: one enriched post on stdout for each input post."""

import argparse
import sys

from stream_app.cli.input_options import add_input_options, input_settings_from
from stream_app.cli.options import add_settings_options, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_settings_options(parser)
    parser.add_argument("--tokens", action="store_true", help="add each post's words, POS tags and heads")


def run(args: argparse.Namespace) -> None:
    from stream_app.embedded.feed import Inputs
    from stream_app.embedded.score import score_inputs

    settings = settings_from(args)
    inputs = Inputs(args.inputs, input_settings_from(args, settings))
    score_inputs(inputs, settings, sys.stdout.buffer, tokens=args.tokens)
