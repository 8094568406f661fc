"""Chinese aspect data sets."""

import json
import re
from itertools import groupby
from pathlib import Path
from statistics import fmean

from stream_app.scripts import simplify
from trainers.corpora.files import Split, carve, lines
from trainers.corpora.text import Span
from trainers.examples import CON, PRO, AspectLabel, Example, Label

PRODUCTS = ("camera", "car", "notebook", "phone")


def _tagged_review(product: str, tagged: list[list[str]]) -> Example:
    example = Example("", "zh", f"reviews_{product}", all_aspects=True)
    for token, tag, polarity in tagged:
        start = len(example.text)
        example.text += simplify(token)
        if tag == "I-ASP" and example.aspects and example.aspects[-1].end == start:
            example.aspects[-1].end = len(example.text)
        elif tag != "O":
            sentiment = None if polarity == "-1" else Label(PRO if polarity == "2" else CON, polar=True)
            example.aspects.append(AspectLabel(start, len(example.text), sentiment))
    return example


def reviews(data: Path, split: Split) -> list[Example]:
    """The four `atepc` sets; `corpus` names the product."""
    part = "test" if split == "test" else "train"
    examples = [
        _tagged_review(product, [line.rsplit(" ", 2) for line in block])
        for product in PRODUCTS
        for filled, block in groupby(lines(data / f"chinese_reviews/atepc/{product}/{product}.atepc.{part}.dat"), bool)
        if filled
    ]
    return carve(examples, split)


def _from_intensities(intensities: list[str]) -> Label:
    """Valence 5 of 9 is neutral, and one point off it is wholly positive or negative."""
    lean = max(-1.0, min(1.0, fmean(float(intensity.split("#")[0]) for intensity in intensities) - 5))
    return Label((max(lean, 0.0), max(-lean, 0.0), 1 - abs(lean)))


def _span(sentence: str, words: str, from_to: str) -> Span | None:
    """The stated place, unless it is one of the few wrong ones or the words are only implied."""
    stated = int(from_to.split("#")[0]) - 1
    start = stated if stated >= 0 and sentence.startswith(words, stated) else sentence.find(words)
    return (start, start + len(words)) if start >= 0 else None


def _sighan_training(row: dict) -> Example:
    sentence = row["Sentence"]
    columns = (row[name] for name in ("Aspect", "AspectFromTo", "Opinion", "OpinionFromTo", "Intensity"))
    by_aspect: dict[Span, list[tuple[Span | None, str]]] = {}
    for term, term_place, opinion, opinion_place, intensity in zip(*columns, strict=True):
        if span := _span(sentence, term, term_place):
            by_aspect.setdefault(span, []).append((_span(sentence, opinion, opinion_place), intensity))
    aspects = [
        AspectLabel(*span, _from_intensities([rated for _, rated in found]), [place for place, _ in found if place])
        for span, found in sorted(by_aspect.items())
    ]
    return Example(simplify(sentence), "zh", "sighan", aspects=aspects, all_aspects=True)


def sighan(data: Path, split: Split) -> list[Example]:
    """Dev and test are those of task 1, where the aspects are given."""
    stem = data / "sighan2024_dimabsa/SIGHAN2024_dimABSA"
    if split == "train":
        paths = [Path(f"{stem}_TrainingSet{number}_Simplified.json") for number in (1, 2)]
        return [_sighan_training(row) for path in paths for row in json.loads(path.read_bytes())]
    name = f"{stem}_{'Validation' if split == 'dev' else 'Testing'}_Task1_Simplified"
    truth = dict(line.split(" ", 1) for line in lines(Path(f"{name}_truth.txt")))
    examples = []
    for line in lines(Path(f"{name}.txt"))[1:]:
        key, text, _ = line.split(", ")
        aspects = [
            AspectLabel(start, start + len(term), _from_intensities([intensity]))
            for term, intensity in re.findall(r"\((.+?),([\d.]+#[\d.]+)\)", truth[key])
            if (start := text.find(term)) >= 0
        ]
        examples.append(Example(simplify(text), "zh", "sighan", aspects=aspects))
    return examples
