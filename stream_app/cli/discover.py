"""`stancewatch discover`: suggested match terms and aspect categories, as YAML for the configuration."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml
from pydantic import ValidationError

from stream_app.cli.input_options import add_input_options, input_settings_from
from stream_app.cli.options import add_settings_options, settings_from
from stream_app.config import Settings
from stream_app.config.inputs import InputSettings
from stream_app.config.targets import Target
from stream_app.discover import Discovery, discover
from stream_app.errors import UsageError
from stream_app.records import Post, Rejected
from stream_app.sources import is_live, read_input


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_settings_options(parser)


def run(args: argparse.Namespace) -> None:
    if live := next(filter(is_live, args.inputs), None):
        raise UsageError(f"{live} never ends: save some of its posts with `stancewatch score`, and give that file")
    settings = settings_from(args)
    found = discover(_posts(args.inputs, input_settings_from(args, settings)), settings)
    if not found.categories:
        print("stancewatch: too few recurring nouns for new categories: give more posts", file=sys.stderr)
    print("# Suggestions: delete what does not belong before you use them.")
    print(as_yaml(found, settings), end="")


def as_yaml(found: Discovery, settings: Settings) -> str:
    """The configured targets and categories with the suggestions added, so that the output can replace them."""
    targets = {target.name: target for target in settings.targets}
    for name, phrases in (dict.fromkeys(found.topics, ()) | found.phrases).items():
        with suppress(ValidationError):  # a post may give a target, such as "?", that no configuration can name
            known = targets.get(name) or Target(name=name)
            targets[name] = known.model_copy(update={"match": (*known.match, *phrases)})
    categories = {name: list(terms) for name, terms in settings.categories.items()} | found.categories
    listed = [target.model_dump(mode="json", exclude_defaults=True) for target in targets.values()]
    values = {"targets": listed, "categories": categories}
    return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, default_flow_style=None, width=sys.maxsize)


def _posts(names: Sequence[str], settings: InputSettings) -> Iterator[Post]:
    for name in names:
        for item in read_input(name, settings):
            if isinstance(item, Post):
                yield item
            elif isinstance(item, Rejected):
                print(f"stancewatch: skipped {item.position}: {item.reason}", file=sys.stderr)
