"""A post under construction. Spans travel inside the text as marks, and become offsets only at the end."""

import re
from collections import defaultdict
from random import Random

from trainers.examples import SIGNS, AspectLabel, Example, Label, TargetLabel
from trainers.synthetic.names import Name, as_hashtag, draw_other_name, without_article
from trainers.synthetic.wordings import LITERALS, expand, load_wordings

VALENCES = {"+": 3.8, "-": 2.2, "0": 3.0}
KIND_WEIGHTS = {"person": 38, "party": 7, "policy": 22, "company": 18, "product": 15}
OTHER_NAME_SHARE = 0.15
SLOT = re.compile(r"\{(#?)([XYZ])\}")
ASPECT = re.compile(r"⟨(.*?)⟩")
OPINION = re.compile(r"\*(.*?)\*")
MARK = re.compile(r"⟦([@=!]\d):(.*?)⟧")  # @ a target's mention, = an aspect, ! an opinion on it; then which one
SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z](?!ttp)")
DOUBLED_STOP = re.compile(r"(?<=[?!？！])[,.;，。；]+")


def label_of(symbol: str) -> Label | None:
    return Label(SIGNS[symbol]) if symbol in SIGNS else None


class Draft:
    def __init__(self, lang: str, rng: Random) -> None:
        self.lang = lang
        self.rng = rng
        self.wordings = load_wordings(lang)
        self.names: list[Name] = []
        self.targets: list[TargetLabel] = []
        self.aspect_signs: dict[str, str] = {}

    def draw_kind(self) -> str:
        return self.rng.choices(list(KIND_WEIGHTS), list(KIND_WEIGHTS.values()))[0]

    def add_target(self, kind: str) -> int:
        """Draws a name, before and apart from any label, so that every name gets every label equally often."""
        name = draw_other_name(self.lang, kind, self.names, self.rng)
        if name.other_names and self.rng.random() < OTHER_NAME_SHARE:
            called = self.rng.choice(name.other_names)
        else:
            called = self.rng.choice([name.forms[0], name.forms[0], *name.forms[:2]])
        self.names.append(name)
        self.targets.append(TargetLabel(without_article(called)))
        return len(self.targets) - 1

    def label_target(self, index: int, stance: str, feeling: str) -> None:
        self.targets[index].stance = label_of(stance)
        self.targets[index].sentiment = label_of(feeling)

    def write(self, wording: str, sign: str = "0", *about: int) -> str:
        """Expands a wording, with the targets `about` as {X}, {Y} and {Z}."""
        tags = self.names[about[0]].tags if about else frozenset()
        text = expand(wording, self.wordings, tags, sign, self.rng)
        if aspect := ASPECT.search(text):
            if aspect[1] in self.aspect_signs:  # said twice, it could contradict itself
                return self.write(wording, sign, *about)
            text = ASPECT.sub(rf"⟦={len(self.aspect_signs)}:\1⟧", text)
            text = OPINION.sub(rf"⟦!{len(self.aspect_signs)}:\1⟧", text)
            self.aspect_signs[aspect[1]] = sign
        return SLOT.sub(lambda slot: self._mention(about["XYZ".index(slot[2])], in_hashtag=bool(slot[1])), text)

    def _mention(self, index: int, *, in_hashtag: bool) -> str:
        forms = self.names[index].forms
        form = self.rng.choice([forms[0], *forms[:2], *forms])
        bare = without_article(form)
        if in_hashtag:
            return f"⟦@{index}:{as_hashtag(bare)}⟧"
        return f"{form.removesuffix(bare)}⟦@{index}:{bare}⟧"

    def finish(self, marked: str, mood: str, *, all_aspects: bool = False) -> Example:
        text, spans = _unmark(self._style(marked))
        for index, target in enumerate(self.targets):
            target.spans = spans[f"@{index}"]
        aspects = [
            AspectLabel(*spans[f"={index}"][0], label_of(sign), spans[f"!{index}"])
            for index, sign in enumerate(self.aspect_signs.values())
        ]
        vad = (VALENCES[mood], None, None) if mood in VALENCES else None
        return Example(text, self.lang, "synthetic", label_of(mood), vad, self.targets, aspects, all_aspects)

    def _style(self, text: str) -> str:
        text = DOUBLED_STOP.sub("", " ".join(text.translate(LITERALS).split()))
        chance = self.rng.random()
        if self.lang == "zh":
            return text.replace("，", self.rng.choice(" ,")) if chance < 0.15 else text
        if chance < 0.12:
            return text.lower().replace("'", self.rng.choice(["'", ""]))
        if chance < 0.15:
            return text.upper()
        text = SENTENCE_START.sub(lambda letter: letter[0].upper(), text)
        return text.replace("'", "’") if chance < 0.25 else text


def _unmark(marked: str) -> tuple[str, dict[str, list[tuple[int, int]]]]:
    text, *rest = MARK.split(marked)
    spans = defaultdict(list)
    for key, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans[key].append((len(text), len(text) + len(inside)))
        text += inside + after
    return text, spans
