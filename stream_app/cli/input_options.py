"""The flags of the commands that read posts."""

import argparse

from pydantic import ValidationError

from stream_app.config import Settings
from stream_app.config.inputs import InputSettings
from stream_app.errors import UsageError
from stream_app.parse.columns import FLAGS

_READING = ("encoding", "timezone", "date_order")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Adds `args.inputs`, a list of names for `read_input`, and the flags for reading them."""
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a JSON Lines, JSON, CSV, TSV or Excel file, gzipped or not; - for stdin; "
        "or a live source: bluesky:, mastodon:SERVER, x: or weibo:",
    )
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading input")
    group.add_argument("--encoding", metavar="NAME", help="such as gb18030, utf-16 or cp1252 (default: utf-8)")
    group.add_argument("--timezone", metavar="ZONE", help="of times that state none (default: UTC; +08:00 for Weibo)")
    group.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read a date such as 01/02/2024")
    for field, flag in FLAGS.items():
        group.add_argument(flag, dest=f"{field}_column", metavar="NAME", help=f"the column or key that holds {field}")


def input_settings_from(args: argparse.Namespace, settings: Settings) -> InputSettings:
    values = settings.input.model_dump()
    values |= {key: value for key in _READING if (value := getattr(args, key))}
    values["columns"] |= {field: name for field in FLAGS if (name := getattr(args, f"{field}_column"))}
    try:
        return InputSettings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"--{problem['loc'][0]} {problem['msg'].removeprefix('Value error, ')}") from None
