"""`stancewatch replay`"""

import argparse
from pathlib import Path

from stream_app.config import load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML configuration")


def run(args: argparse.Namespace) -> None:
    from stream_app.kafka.replay import replay

    print(f"Replayed {replay(load_settings(args.config).kafka):,} dead letters.")
