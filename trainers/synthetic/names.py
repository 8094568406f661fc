"""Who and what the posts are about: listed names, and invented ones about which the encoder knows nothing."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random

from trainers.synthetic.wordings import expand, load_wordings, read_toml

INVENTED_SHARE = 0.3
FAMOUS_SHARE = 0.4  # of listed people: the real data sets are most one-sided about the best known


@dataclass(frozen=True, slots=True)
class Name:
    forms: tuple[str, ...]  # as written in posts, the full name first
    other_names: tuple[str, ...]  # what else a user may call the target: its maker, its name in the other language
    kind: str  # person, party, policy, company or product
    sort: str  # narrower: man, woman, airline, phone...
    famous: bool = False

    @property
    def tags(self) -> frozenset[str]:
        return frozenset((self.kind, self.sort))

    def overlaps(self, other: "Name") -> bool:
        """Whether a reader could take a mention of one for a mention of the other."""
        mine, theirs = ([without_article(n).lower() for n in x.forms + x.other_names] for x in (self, other))
        return any(a in b or b in a for a in mine for b in theirs)


def without_article(form: str) -> str:
    return form.removeprefix("the ")


def as_hashtag(form: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", form))


@cache
def listed_names(lang: str) -> dict[str, list[Name]]:
    """The names of `data/names.toml` that have a form in this language, by kind."""
    by_kind: dict[str, list[Name]] = {}
    for group in read_toml("names.toml")["names"]:
        for line in group["lines"].splitlines():
            english, chinese, makers = (tuple(filter(None, c.strip().split("|"))) for c in f"{line};;".split(";")[:3])
            own, foreign = (english, chinese) if lang == "en" else (chinese, english)
            if own:
                name = Name(own, foreign[:1] + makers, group["kind"], group["sort"], group.get("famous", False))
                by_kind.setdefault(name.kind, []).append(name)
    return by_kind


def draw_name(lang: str, kind: str, rng: Random) -> Name:
    names = listed_names(lang)[kind]
    if kind == "person" and rng.random() < FAMOUS_SHARE:
        return rng.choice([name for name in names if name.famous])
    name = rng.choice(names)
    if rng.random() >= INVENTED_SHARE:
        return name
    invented = expand("<invented>", load_wordings(lang), name.tags, "0", rng)
    given, _, surname = invented.partition("^")
    return Name((given + surname, surname) if surname else (given,), (), kind, name.sort)


def draw_other_name(lang: str, kind: str, taken: list[Name], rng: Random) -> Name:
    while True:
        name = draw_name(lang, kind, rng)
        if not any(name.overlaps(other) for other in taken):
            return name
