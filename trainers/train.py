"""A whole training run: teachers, the student, export and calibration. Each stage resumes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import orjson
import torch

from stream_app.discover.phrases import topic_phrases
from stream_app.enrich import Model
from stream_app.errors import UsageError
from stream_app.pieces import Reader
from trainers.batches import Collator
from trainers.calibrate import calibrate
from trainers.corpora import Pool
from trainers.distil import Teacher
from trainers.examples import Example
from trainers.export import export, restore
from trainers.fit import fit, fix_ranges
from trainers.lessons import Lessons
from trainers.networks.condition_cnn import PHRASES
from trainers.networks.network import Network
from trainers.pretrained import load_encoder
from trainers.quantise import has_ranges
from trainers.recipe import Recipe

_COMMON_TARGET_LABELS = 250  # a target with this many gets topic phrases


def train(pool: Pool, recipe: Recipe, out: Path, start: Model | None = None) -> None:
    """Write a model to `out`, from the recipe's encoder or on from `start`. Checkpoints go to `out`/training."""
    work = _work_folder(out, recipe)
    langs = [lang for lang in recipe.languages if lang in recipe.teachers]
    trained = {lang: _teacher(pool, recipe.for_teacher(lang), work / f"teacher-{lang}.pt") for lang in langs}
    network, collator = restore(start) if start else new_network(recipe, [*pool.train, *pool.unlabelled])
    width = network.encoder.config.hidden_size
    torch.manual_seed(recipe.seed)
    teachers = {lang: Teacher(teacher, lang, width) for lang, (teacher, _) in trained.items()}
    examples = pool.train + [example for example in pool.unlabelled if example.lang in teachers]
    lessons = Lessons(examples, collator, recipe, {lang: reader for lang, (_, reader) in trained.items()})
    fit(network, lessons, recipe, work / "student.pt", teachers)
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
        for name in _common_targets(examples)
    }
    phrases = {name: topic_phrases(texts, PHRASES - 1, known=[name]) for name, texts in about.items()}
    return Collator(reader, PHRASES, phrases)


def _common_targets(examples: Sequence[Example]) -> list[str]:
    counts = Counter(t.name for example in examples for t in example.targets if t.stance and t.stance.weight == 1)
    return [name for name, count in counts.items() if count >= _COMMON_TARGET_LABELS]


def _teacher(pool: Pool, recipe: Recipe, checkpoint: Path) -> tuple[Network, Reader]:
    network, collator = new_network(recipe, pool.train)
    fit(network, Lessons(pool.train, collator, recipe), recipe, checkpoint)
    return network, collator.reader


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
