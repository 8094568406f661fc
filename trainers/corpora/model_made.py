"""Posts that a language model wrote, and labels that it gave to public posts. See `data/README.md`."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from trainers.corpora.files import lines
from trainers.examples import SIGNS, AspectLabel, Example, Label, TargetLabel

FOLDER = Path(__file__).parent / "data"
_WEIGHT = 0.7  # against a person's label
_ASPECT = re.compile(r"\[([^][]+)([-+0])\]")


def written_posts() -> list[Example]:
    """Each file is a corpus, named for its language and subject."""
    return [read_post(line, path.stem) for path in sorted(FOLDER.glob("written/*.txt")) for line in lines(path)]


def read_post(line: str, corpus: str) -> Example:
    mood, targets, marked = line.split("|")
    lead, *rest = _ASPECT.split(marked)
    text, aspects = lead, []
    for term, sign, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        aspects.append(AspectLabel(len(text), len(text) + len(term), _label(sign)))
        text += term + after
    return Example(
        text,
        corpus[:2],
        corpus,
        _label(mood),
        targets=list(_targets(targets, text)),
        aspects=aspects,
        all_aspects=True,
        extraction_weight=_WEIGHT / 2,
    )


def with_model_labels(examples: Iterable[Example]) -> list[Example]:
    """The examples, with the model's stances toward further targets. A person's label always stands."""
    given = dict(line.split("|") for line in lines(FOLDER / "labels.txt"))
    return [_add(example, given[key]) if (key := key_of(example.text)) in given else example for example in examples]


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _add(example: Example, written: str) -> Example:
    targets = {target.name.casefold(): target for target in _targets(written, example.text)}
    targets |= {target.name.casefold(): target for target in example.targets if target.stance or target.sentiment}
    return replace(example, targets=list(targets.values()))


def _targets(written: str, text: str) -> Iterator[TargetLabel]:
    """Stance toward a target that the text names is also the sentiment toward it."""
    squeezed = text.casefold().replace(" ", "")
    for entry in filter(None, written.split(";")):
        name, label = entry[:-1], _label(entry[-1])
        yield TargetLabel(name, label, label if name.casefold().replace(" ", "") in squeezed else None)


def _label(sign: str) -> Label:
    return Label(SIGNS[sign], weight=_WEIGHT)
