"""The `stancewatch` command. Each command is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from stream_app.errors import StancewatchError

COMMANDS = {
    "demo": "replay a synthetic stream through the real model and serve the page",
    "run": "run the whole pipeline on files, stdin or a live source",
    "score": "print one enriched post for each input post",
    "targets": "preview what the configured targets match",
    "discover": "suggest topic phrases and aspect categories",
    "adapt": "learn a target from your labels",
    "produce": "send posts to Kafka",
    "worker": "run the Faust worker",
    "serve": "serve the page for a Kafka deployment or a finished run",
    "replay": "send dead letters through the pipeline again",
    "backfill": "score a new target on the retained input topics",
    "doctor": "check Kafka, the topics and Triton",
    "triton-repo": "write a model repository for Triton",
    "train": "train a model (needs the train extra)",
    "evaluate": "score the served model on the public test sets",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="stancewatch", description="Who is for and against, and when that shifted.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:  # only the chosen command is imported
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may not be able to show every post
    gc.set_threshold(50_000)  # posts make many small objects and few cycles
    try:
        args.run(args)
    except StancewatchError as error:
        print(f"stancewatch: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
