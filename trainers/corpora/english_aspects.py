"""English aspect data sets. Several annotate the same SemEval sentences, in different spellings."""

import ast
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from trainers.corpora.files import Split, carve, lines
from trainers.corpora.text import detokenise, letters, move_span
from trainers.examples import CON, NEITHER, PRO, AspectLabel, Example, Label, TargetLabel

_SHARES = {
    **dict.fromkeys(("positive", "POS", "1"), PRO),
    **dict.fromkeys(("negative", "NEG", "-1"), CON),
    **dict.fromkeys(("neutral", "NEU", "0"), NEITHER),
}
_SEMEVAL2014 = {"lap14": "Laptops", "rest14": "Restaurants"}
_ASGCN = {
    "twitter": "acl-14-short-data/",
    "lap14": "semeval14/laptop_",
    "rest14": "semeval14/restaurant_",
    "rest15": "semeval15/restaurant_",
    "rest16": "semeval16/restaurant_",
}
_ASTE = {"14lap": "lap14", "14res": "rest14", "15res": "rest15", "16res": "rest16"}


def _xml(path: Path, corpus: str, *, all_aspects: bool) -> list[Example]:
    examples = []
    for sentence in ElementTree.parse(path).iter("sentence"):
        aspects = [
            AspectLabel(
                int(term["from"]),
                int(term["to"]),
                None if term["polarity"] == "conflict" else Label(_SHARES[term["polarity"]]),
            )
            for term in (element.attrib for element in sentence.iter("aspectTerm"))
        ]
        aspects.sort(key=lambda aspect: aspect.start)
        text = sentence.findtext("text", "").replace("\xa0", " ")
        examples.append(Example(text, "en", corpus, aspects=aspects, all_aspects=all_aspects))
    return examples


def semeval2014(corpus: str, data: Path, split: Split) -> list[Example]:
    name = f"{_SEMEVAL2014[corpus]}_{'Test_Gold' if split == 'test' else 'Train'}.xml"
    return carve(_xml(data / "semeval2014_absa" / name, corpus, all_aspects=True), split)


def mams(data: Path, split: Split) -> list[Example]:
    """Its spans are often just the head word of what SemEval would mark, so they don't teach what is no aspect."""
    return _xml(data / f"mams_atsa/{'val' if split == 'dev' else split}.xml", "mams", all_aspects=False)


def _triplets(path: Path) -> list[Example]:
    examples = []
    for line in lines(path):
        sentence, triplets = line.split("####")
        text, spans = detokenise(sentence.split())
        aspects = [
            AspectLabel(
                spans[term[0]][0],
                spans[term[-1]][1],
                Label(_SHARES[sign]),
                [(spans[opinion[0]][0], spans[opinion[-1]][1])],
            )
            for term, opinion, sign in ast.literal_eval(triplets)
        ]
        examples.append(Example(text, "en", _ASTE[path.parent.name], aspects=aspects))
    return examples


@cache
def _natural_spellings(data: Path) -> dict[str, str]:
    """Sentences by their letters: as typed where SemEval-2014 has them, else at least with their capitals."""
    examples = [example for path in sorted(data.glob("aste_v2/*/*.txt")) for example in _triplets(path)]
    for path in sorted(data.glob("semeval2014_absa/*.xml")):
        examples += _xml(path, "", all_aspects=True)
    return {letters(example.text): example.text for example in examples}


def _respell(example: Example, data: Path) -> Example:
    old = example.text
    example.text = new = _natural_spellings(data).get(letters(old), old)
    if new != old:
        for aspect in example.aspects:
            aspect.start, aspect.end = move_span((aspect.start, aspect.end), old, new)
            aspect.opinions = [move_span(span, old, new) for span in aspect.opinions]
    return example


def aste(data: Path) -> list[Example]:
    """Only trained on, for its opinion spans. The authors' dev files are parts of SemEval's training sets."""
    paths = [data / f"aste_v2/{folder}/{part}_triplets.txt" for folder in _ASTE for part in ("train", "dev")]
    return [_respell(example, data) for path in paths for example in _triplets(path)]


def _fill_in(corpus: str, sentence: str, term: str, sign: str) -> Example:
    sentence = sentence.replace("$t$", term)  # left where the term was part of a longer word
    first, *rest = (piece.split() for piece in sentence.split("$T$"))
    tokens, starts, term_tokens = first, [], term.split()
    for piece in rest:
        starts.append(len(tokens))
        tokens += term_tokens + piece
    text, spans = detokenise(tokens)
    mentions = [(spans[start][0], spans[start + len(term_tokens) - 1][1]) for start in starts]
    example = Example(text, "en", corpus, aspects=[AspectLabel(*mentions[0], Label(_SHARES[sign]))])
    if corpus == "twitter":
        example.targets = [TargetLabel(term, sentiment=Label(_SHARES[sign]), spans=mentions)]
    return example


def asgcn(corpus: str, data: Path, split: Split) -> list[Example]:
    """One example per aspect."""
    found = lines(data / f"asgcn/{_ASGCN[corpus]}{'test' if split == 'test' else 'train'}.raw")
    examples = [_fill_in(corpus, *(line.strip() for line in found[at : at + 3])) for at in range(0, len(found), 3)]
    return carve(examples if corpus == "twitter" else [_respell(example, data) for example in examples], split)
