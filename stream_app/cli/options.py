"""Flags that several commands share."""

import argparse
from pathlib import Path

from stream_app.config import Settings, load_settings


def add_settings_options(parser: argparse.ArgumentParser, *, model: bool = True) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML configuration")
    parser.add_argument("--target", action="append", default=[], metavar="NAME", help="a target; may be repeated")
    if model:
        parser.add_argument("--model", type=Path, metavar="DIR", help="an adapted or retrained model")


def settings_from(args: argparse.Namespace) -> Settings:
    return load_settings(args.config, args.target, getattr(args, "model", None))
