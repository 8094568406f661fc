"""Reads the wordings in `data/<lang>/*.toml` and expands them. `data/README.md` describes the notation."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

OPPOSITE = {"+": "-", "-": "+", "0": "0"}
SIGNED = {"+": str.maketrans("=~n", "+-?"), "-": str.maketrans("=~n", "-+-"), "0": {}}
CHOICE = re.compile(r"\(([^()]*)\)")
WORD_LIST = re.compile(r"<(~?)(\w+)>")
LITERALS = str.maketrans("␣❨❩", " ()")  # stand-ins for characters that the notation would swallow
FILES = ("words", "statements", "situations", "neutral", "pairs", "aspects", "invented")


@dataclass(frozen=True, slots=True)
class Frame:
    """A wording with its labels: "+", "-", "0", or "?" where it is unclear; one character per target."""

    text: str
    sign: str  # which side <lists> take
    stances: str
    feelings: str  # sentiment toward each target
    mood: str  # sentiment of the post


@dataclass(frozen=True, eq=False)
class Wordings:
    lists: dict[str, list[str]]  # "name[+-] [tag ...]" -> entries
    groups: list[dict[str, Any]]


def read_toml(path: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / path).read_text(encoding="utf-8"))


@cache
def load_wordings(lang: str) -> Wordings:
    documents = [read_toml("emoji.toml"), *(read_toml(f"{lang}/{name}.toml") for name in FILES)]
    lists: dict[str, list[str]] = {}
    for document in documents:
        for key, entries in document.get("lists", {}).items():
            lists.setdefault(key, []).extend(filter(None, (e.strip() for e in re.split(r"[;\n]", entries))))
    return Wordings(lists, [group for document in documents for group in document.get("frames", [])])


@cache
def entries_of(wordings: Wordings, name: str, sign: str, tags: frozenset[str]) -> list[str]:
    """The entries of every list of this name that suits the sign and the target's tags."""
    found = []
    for key, entries in wordings.lists.items():
        head, *only_for = key.split()
        if head in (name, name + sign) and (not only_for or tags.intersection(only_for)):
            found += entries
    return found


@cache
def frames_for(wordings: Wordings, tags: frozenset[str], stance: str | None) -> list[Frame]:
    """The frames with this stance toward one target, or for None those with several; repeated by weight."""
    found = []
    for group in wordings.groups:
        if "only" in group and tags.isdisjoint(group["only"].split()):
            continue
        for sign in group.get("signs", "+-"):
            stances, feelings, mood = group["labels"].translate(SIGNED[sign]).split()
            if stances == stance or (stance is None and len(stances) > 1):
                frames = [Frame(line, sign, stances, feelings, mood) for line in group["lines"].splitlines()]
                found += frames * group.get("weight", 1)
    return found


def expand(text: str, wordings: Wordings, tags: frozenset[str], sign: str, rng: Random) -> str:
    """Settles every (choice) and <list> in the text."""

    def draw_entry(match: re.Match[str]) -> str:
        side = OPPOSITE[sign] if match[1] else sign
        return expand(rng.choice(entries_of(wordings, match[2], side, tags)), wordings, tags, side, rng)

    while CHOICE.search(text):
        text = CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
    return WORD_LIST.sub(draw_entry, text)
