"""A whole training run: teachers, their labels, the student, export and calibration. Each stage resumes."""

import pickle
import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import orjson
import torch

from stream_app.discover.phrases import topic_phrases
from stream_app.enrich import Model
from stream_app.errors import UsageError
from stream_app.pieces import Reader
from trainers import distil
from trainers.batches import Collator
from trainers.calibrate import calibrate
from trainers.corpora import Pool
from trainers.examples import Example
from trainers.export import export, restore
from trainers.fit import fit, fix_ranges
from trainers.lessons import Lessons
from trainers.networks.condition_cnn import PHRASES
from trainers.networks.network import Network
from trainers.pretrained import load_encoder
from trainers.quantise import has_ranges
from trainers.recipe import Recipe


def train(pool: Pool, recipe: Recipe, out: Path, start: Model | None = None) -> None:
    """Write a model to `out`, from the recipe's encoder or on from `start`. Checkpoints go to `out`/training."""
    work = _work_folder(out, recipe)
    examples = [example for lang in recipe.languages for example in _examples(pool, recipe, lang, work)]
    network, collator = restore(start) if start else new_network(recipe, [*pool.train, *pool.unlabelled])
    lessons = Lessons(examples, collator, recipe)
    fit(network, lessons, recipe, work / "student.pt")
    if not has_ranges(network):  # it was trained without rounding
        fix_ranges(network, lessons)
    export(network, collator, out)
    calibrate(out, pool.dev, pool.train)


def new_network(recipe: Recipe, examples: Sequence[Example]) -> tuple[Network, Collator]:
    torch.manual_seed(recipe.seed)
    encoder, reader = load_encoder(recipe, examples)
    return Network(encoder, reader.tokenizer, recipe.parts), _collator(reader, recipe, examples)


def _collator(reader: Reader, recipe: Recipe, examples: Sequence[Example]) -> Collator:
    if recipe.parts.condition == "off":
        return Collator(reader)
    about = {
        name: [example.text for example in examples if any(target.name == name for target in example.targets)]
        for name in distil.common_targets(examples)
    }
    phrases = {name: topic_phrases(texts, PHRASES - 1, known=[name]) for name, texts in about.items()}
    return Collator(reader, PHRASES, phrases)


def _examples(pool: Pool, recipe: Recipe, lang: str, work: Path) -> list[Example]:
    """One language's examples, with its teacher's labels if it has one."""
    labelled = [example for example in pool.train if example.lang == lang]
    if lang not in recipe.teachers:
        return labelled
    saved = work / f"labels-{lang}.pickle"
    if not saved.exists():
        lesson = recipe.for_teacher(lang)
        teacher, collator = new_network(lesson, labelled)
        fit(teacher, Lessons(labelled, collator, lesson), lesson, work / f"teacher-{lang}.pt")
        unlabelled = [example for example in pool.unlabelled if example.lang == lang]
        random.Random(recipe.seed).shuffle(unlabelled)
        unlabelled.sort(key=lambda example: not example.targets)  # posts on a known topic are worth the most
        examples = distil.label(teacher, collator, labelled + unlabelled[: distil.UNLABELLED_POSTS[lang]], recipe.seed)
        partial = saved.with_suffix(".partial")
        partial.write_bytes(pickle.dumps(examples))
        partial.replace(saved)
    return pickle.loads(saved.read_bytes())


def _work_folder(out: Path, recipe: Recipe) -> Path:
    """A run resumes only under the recipe that began it, and never overwrites another model."""
    saved, wanted = out / "training" / "recipe.json", orjson.dumps(asdict(recipe), option=orjson.OPT_INDENT_2)
    if saved.exists() and saved.read_bytes() != wanted:
        raise UsageError(f"{out} holds a run with other settings ({saved}): give the same ones, or another --out")
    if not saved.exists() and out.exists() and any(out.iterdir()):
        raise UsageError(f"{out} is not empty: give another --out")
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_bytes(wanted)
    return saved.parent
