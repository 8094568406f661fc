"""`stancewatch targets check`: hits per term, with examples, without running the model."""

import argparse
from collections import Counter
from collections.abc import Iterator

from stream_app.cli.input_options import add_input_options, input_settings_from
from stream_app.cli.options import add_settings_options, settings_from
from stream_app.errors import UsageError
from stream_app.match import Matcher
from stream_app.match.preview import Preview
from stream_app.records import Notice, Post, Rejected
from stream_app.sources import is_live, read_input

LIVE_SAMPLE_POSTS = 1_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    check = parser.add_subparsers(metavar="ACTION", required=True).add_parser("check", help="count hits per term")
    add_input_options(check)
    add_settings_options(check, model=False)
    check.add_argument("--examples", type=int, default=3, metavar="N", help="examples for each term (default: 3)")


def run(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    if not settings.targets:
        raise UsageError("there are no targets to check: give --config FILE or --target NAME")
    reading, preview = input_settings_from(args, settings), Preview(Matcher(settings.targets), args.examples)
    others: Counter[type] = Counter()
    for name in args.inputs:
        enough = preview.posts + LIVE_SAMPLE_POSTS if is_live(name) else None
        for item in read_input(name, reading):
            if isinstance(item, Post):
                preview.add(item)
            else:
                others[type(item)] += 1
            if preview.posts == enough:
                break
    print(
        f"{preview.matched_posts:,} of {preview.posts:,} posts match a target "
        f"({others[Notice]:,} notices, {others[Rejected]:,} rejected)"
    )
    for line in _report(preview):
        print("".join(char if char.isprintable() else " " for char in line))  # no escape sequences from a post


def _report(preview: Preview) -> Iterator[str]:
    for target, terms in preview.terms.items():
        yield ""
        yield f"{target}: {preview.matched[target]:,} matched"
        for term, count in terms.items():
            yield f"  {'' if count.wanted else 'NOT '}{term}: found in {count.posts:,}, {count.matched:,} matched"
            yield from (f"      {example}" for example in count.examples)
