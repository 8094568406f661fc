"""`stancewatch train`: rebuild the model from the public data sets."""

import argparse
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from stream_app.enrich import Model
from stream_app.errors import StancewatchError, UsageError
from trainers.corpora import checked_pool
from trainers.recipe import Recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the folder with the public data sets")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model; rerun to resume")
    parser.add_argument("--recipe", type=Path, metavar="FILE", help="YAML with any setting of trainers/recipe.py")
    parser.add_argument("--encoder", metavar="NAME", help="a Hugging Face encoder, by name or folder")
    parser.add_argument("--layers", type=int, metavar="N", help="keep at most the lowest N layers; 0 keeps all")
    parser.add_argument("--steps", type=int, metavar="N")
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument("--no-teachers", action="store_true", help="skip the teachers, which take hours on a CPU")
    parser.add_argument("--from", dest="start", type=Path, metavar="DIR", help="go on from this model's weights")


def run(args: argparse.Namespace) -> None:
    recipe = _recipe(args)
    if not (find_spec("torch") and find_spec("transformers")):
        raise UsageError('training needs the train extra: in the checkout, pip install ".[train]"')
    from trainers.train import train

    start = Model.unadapted(args.start) if args.start else None
    try:
        train(checked_pool(args.data), recipe, args.out, start)
    except OSError as error:  # a full disk, or an encoder that cannot be had
        raise StancewatchError(str(error)) from None
    print(f"Score it with: stancewatch evaluate --data {args.data} --split dev --model {args.out}")


def _recipe(args: argparse.Namespace) -> Recipe:
    flags = {
        name: value for name in ("encoder", "layers", "steps", "seed") if (value := getattr(args, name)) is not None
    }
    try:
        written = yaml.load(args.recipe.read_bytes(), yaml.BaseLoader) if args.recipe else {}
        recipe = replace(TypeAdapter(Recipe).validate_python(written or {}), **flags)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"bad recipe: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    except (OSError, yaml.YAMLError, ValueError) as error:
        raise UsageError(f"bad recipe: {error}") from None
    return replace(recipe, teachers={}) if args.no_teachers else recipe
