"""Treebanks: words with their parts of speech and heads, placed in the text as it was written."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from stream_app.scripts import simplify
from trainers.corpora.files import Split, lines
from trainers.examples import Example, Word

Token = tuple[str, str, int, bool]  # form, part of speech, head, whether a space follows

_FULL_WIDTH = dict(zip(".,;:!?()「」『』", "。，；：！？（）“”‘’", strict=True))


def _sentences(path: Path) -> Iterator[list[Token]]:
    for filled, block in groupby(lines(path), bool):
        if not filled:
            continue
        tokens = []
        joined_until, space_after_join = 0, True  # a multiword token, such as "don't", carries its words' spacing
        for line in block:
            if line.startswith("#"):
                continue
            number, form, _, pos, _, _, head, _, _, notes = line.split("\t")
            space = "SpaceAfter=No" not in notes
            if "-" in number:
                joined_until, space_after_join = int(number.split("-")[1]), space
            elif "." not in number:
                if int(number) <= joined_until:
                    space = int(number) == joined_until and space_after_join
                tokens.append((form, pos, int(head), space))
        yield tokens


def _example(corpus: str, lang: str, tokens: list[Token]) -> Example:
    text, words = "", []
    for form, pos, head, space in tokens:
        form = re.sub(r"^URL(\d+)", r"https://t.co/\1", simplify(form)).replace("@USER", "@user")
        words.append(Word(len(text), len(text) + len(form), pos, head))
        text += f"{form} " if space else form
    return Example(text.rstrip(" "), lang, corpus, words=words)


def tweebank(data: Path, split: Split) -> list[Example]:
    path = data / f"tweebank_v2/en-ud-tweet-{split}.conllu"
    return [_example("tweebank", "en", tokens) for tokens in _sentences(path)]


def ewt(data: Path, split: Split) -> list[Example]:
    path = data / f"ud_english_ewt/en_ewt-ud-{split}.conllu{'.gz' if split == 'train' else ''}"
    return [_example("ewt", "en", tokens) for tokens in _sentences(path)]


def _modernise(tokens: list[Token]) -> list[Token]:
    """Release 1.4 has ASCII punctuation, no spacing and the old name of one tag."""
    latin = [form.isascii() and form.isalpha() for form, *_ in tokens] + [False]
    return [
        (_FULL_WIDTH.get(form, form), "CCONJ" if pos == "CONJ" else pos, head, latin[at] and latin[at + 1])
        for at, (form, pos, head, _) in enumerate(tokens)
    ]


def chinese_treebank(data: Path, split: Split) -> list[Example]:
    """GSD: train from release 1.4, dev and test from the current Simplified release."""
    if split == "train":
        found = _sentences(data / "ud_chinese_gsd_r1.4/zh-ud-train.conllu")
        return [_example("gsd", "zh", _modernise(tokens)) for tokens in found]
    found = _sentences(data / f"ud_chinese_gsdsimp/zh_gsdsimp-ud-{split}.conllu")
    return [_example("gsd", "zh", tokens) for tokens in found]
