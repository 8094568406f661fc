"""Puts another name into a real labelled post, so that its label cannot be learnt from the name."""

import re
from dataclasses import replace
from functools import cache
from random import Random

from trainers.examples import Example, TargetLabel
from trainers.synthetic.names import Name, as_hashtag, draw_other_name, listed_names, without_article

Span = tuple[int, int]
Edit = tuple[int, int, str]

SWAPPED_KINDS = ("person", "company", "product")


def swap_names(example: Example, rng: Random) -> Example | None:
    """A copy in which one listed person or brand that is a target, and is mentioned, has another name.

    None when there is no such target. The copy has no `words`, since the new name may have more or fewer.
    """
    known = _names_by_form(example.lang)
    choices = [
        (target, name, mentions)
        for target in example.targets
        if (name := known.get(target.name.lower())) and (mentions := _find_mentions(example.text, name))
    ]
    if not choices:
        return None
    swapped, old, mentions = rng.choice(choices)
    new = _draw_replacement(example, old, rng)
    edits = [(*mention.span(), _rewrite(mention, old, new)) for mention in mentions]
    text = example.text
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]

    def move_target(target: TargetLabel) -> TargetLabel:
        if target is swapped:
            return replace(target, name=new.forms[0], spans=[_move(mention.span(), edits) for mention in mentions])
        return replace(target, spans=[_move(span, edits) for span in target.spans])

    # Another target whose own name holds the old one ("Trump's wall") is no longer in the text.
    targets = [move_target(t) for t in example.targets if t is swapped or not _find_mentions(t.name, old)]
    aspects = []
    for aspect in example.aspects:
        start, end = _move((aspect.start, aspect.end), edits)
        aspects.append(replace(aspect, start=start, end=end, opinions=[_move(s, edits) for s in aspect.opinions]))
    return replace(example, text=text, targets=targets, aspects=aspects, words=[])


@cache
def _names_by_form(lang: str) -> dict[str, Name]:
    names = [name for kind in SWAPPED_KINDS for name in listed_names(lang)[kind]]
    # Reversed, so that a shared surname goes to the first and best known of its bearers.
    return {without_article(form).lower(): name for name in reversed(names) for form in name.forms}


@cache
def _pattern(name: Name) -> re.Pattern[str]:
    bare = [without_article(form).removeprefix("@") for form in name.forms]
    spellings = {*bare, *map(as_hashtag, bare), *(bare[0].split() if name.kind == "person" else ())}
    return re.compile("|".join(map(re.escape, sorted(spellings, key=lambda s: (-len(s), s)))), re.IGNORECASE)


def _find_mentions(text: str, name: Name) -> list[re.Match[str]]:
    """Whole words, and inside hashtags and handles also parts of words, if too long to be there by chance."""
    return [
        match
        for match in _pattern(name).finditer(text)
        if not match[0].isascii() or _is_whole_word(match) or (_in_tag(match) and len(match[0]) > 4)
    ]


def _is_whole_word(match: re.Match[str]) -> bool:
    """A capital starts a new word too, as in #VoteJoeNow."""
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    edges = (before + match[0][0], match[0][-1] + after)
    return not any(re.fullmatch("[A-Za-z][a-z]|[A-Z][A-Z]", edge) for edge in edges)


def _in_tag(match: re.Match[str]) -> bool:
    return bool(re.search(r"[#@]\w*$", match.string[: match.start()]))


def _draw_replacement(example: Example, old: Name, rng: Random) -> Name:
    """Of the same sort, so that pronouns and topics still fit, and not already in the post."""
    while True:
        new = draw_other_name(example.lang, old.kind, [old], rng)
        if new.sort == old.sort and not _find_mentions(example.text, new):
            return new


def _rewrite(mention: re.Match[str], old: Name, new: Name) -> str:
    """The new name in the manner of the mention: full or short, run together, upper or lower case."""
    forms = [without_article(form) for form in new.forms if not form.startswith("@")]
    is_full = as_hashtag(old.forms[0]).lower() in as_hashtag(mention[0]).lower()
    form = forms[0] if is_full else forms[:2][-1]
    if _in_tag(mention):
        form = as_hashtag(form)
    if mention[0].islower():
        return form.lower()
    return form.upper() if mention[0].isupper() else form


def _move(span: Span, edits: list[Edit]) -> Span:
    """Where a span lies after the edits. One that cuts into a mention grows to hold the whole new name."""
    start, end = span
    for low, high, _ in edits:
        start = low if low < start < high else start
        end = high if low < end < high else end

    def shift(offset: int) -> int:
        return offset + sum(len(text) - (high - low) for low, high, text in edits if high <= offset)

    return shift(start), shift(end)
