"""`stancewatch backfill`"""

import argparse
from pathlib import Path

from stream_app.config import load_settings
from stream_app.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="a configured target, whose windows are rebuilt")
    parser.add_argument("--config", type=Path, required=True, metavar="FILE", help="the workers' configuration")
    parser.add_argument("--model", type=Path, metavar="DIR", help="the workers' adapted or retrained model")


def run(args: argparse.Namespace) -> None:
    import asyncio

    from stream_app.worker.backfill import backfill

    settings = load_settings(args.config, model=args.model)
    if unknown := set(args.targets) - {target.name for target in settings.targets}:
        raise UsageError(f"{min(unknown)!r} is not a target in {args.config}: add it there, for the workers too")
    print(f"Sent {asyncio.run(backfill(settings, set(args.targets))):,} posts to the workers.")
