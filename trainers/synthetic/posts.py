"""The kinds of synthetic post, and how often each is drawn."""

from itertools import pairwise
from random import Random

from trainers.examples import Example
from trainers.synthetic.draft import Draft
from trainers.synthetic.wordings import OPPOSITE, Frame, frames_for

STANCE_DRAWS = "++--0"  # absent targets supply more of "none"
ABSENT_TARGET_SHARE = 0.2


def generate(count: int, seed: int) -> list[Example]:
    """`count` synthetic posts, English and Chinese by turns. The same seed gives the same posts."""
    rng = Random(seed)
    writers = rng.choices(list(WRITERS), list(WRITERS.values()), k=count)
    return [write(Draft(("en", "zh")[index % 2], rng)) for index, write in enumerate(writers)]


def one_target(draft: Draft) -> Example:
    rng = draft.rng
    text, frame = _clause(draft, draft.draw_kind(), rng.choice(STANCE_DRAWS))
    mood = frame.mood
    chance = rng.random()
    if chance < 0.08:  # a feeling about something else, which must not leak into the stance
        side = rng.choice("+-")
        text = draft.write("<aside><change_of_subject>", side) + text
        mood = side if mood in (side, "0") else "?"
    elif chance < 0.25 and frame.stances != "0" and mood in (frame.stances, "?"):
        text += draft.write("<stop><follow_up>", frame.stances, 0)
    elif chance < 0.32:
        text += draft.write("<stop><small_talk>")
    return _publish(draft, text, mood)


def joined_clauses(draft: Draft) -> Example:
    """Two or three targets, each with a clause and a stance of its own."""
    rng = draft.rng
    kind = draft.draw_kind()
    text, frame = _clause(draft, kind, rng.choice(STANCE_DRAWS))
    moods = {frame.mood}
    for _ in range(rng.choice((1, 1, 1, 1, 2))):
        before = frame.stances
        stance = rng.choice(STANCE_DRAWS + OPPOSITE[before])
        clause, frame = _clause(draft, kind if rng.random() < 0.8 else draft.draw_kind(), stance)
        link = "<link>" if "0" in (before, stance) else "(<link>|<and>)" if before == stance else "(<link>|<but>)"
        text += draft.write(link) + clause
        moods.add(frame.mood)
    return _publish(draft, text, moods.pop() if len(moods) == 1 else "?")


def interlocked_targets(draft: Draft) -> Example:
    """Two or three targets in one wording: a comparison, a switch, a list."""
    kind = draft.draw_kind()
    first = draft.add_target(kind)
    frame = draft.rng.choice(frames_for(draft.wordings, draft.names[first].tags, None))
    about = [first, *(draft.add_target(kind) for _ in frame.stances[1:])]
    for index, stance, feeling in zip(about, frame.stances, frame.feelings, strict=True):
        draft.label_target(index, stance, feeling)
    return _publish(draft, draft.write(frame.text, frame.sign, *about), frame.mood)


def aspects(draft: Draft) -> Example:
    """One to three aspects of one target."""
    rng = draft.rng
    target = draft.add_target(rng.choice(("person", "company", "company", "product", "product")))
    signs = rng.choices("++++----0", k=rng.choice((1, 1, 2, 2, 2, 3)))
    text = draft.write("<aspect_lead>", "0", target) + draft.write("<aspect_clause>", signs[0], target)
    for before, sign in pairwise(signs):
        link = "<link>" if "0" in (before, sign) else "(<and>|<stop>)" if before == sign else "(<but>|<but>|<stop>)"
        text += draft.write(link) + draft.write("<aspect_clause>", sign, target)
    sides = set(signs) - {"0"} or {"0"}
    overall = sides.pop() if len(sides) == 1 else "?"
    draft.label_target(target, overall, overall)
    return draft.finish(text + draft.write("<end>", overall), overall, all_aspects=True)


def emoji_only(draft: Draft) -> Example:
    rng = draft.rng
    mood = rng.choice(STANCE_DRAWS)
    text = "".join(draft.write("<emoji>", mood) * rng.choice((1, 1, 1, 2, 3)) for _ in range(rng.choice((1, 1, 2))))
    return draft.finish(text, mood, all_aspects=True)


def no_target(draft: Draft) -> Example:
    """Everyday talk, paired with a target that it says nothing about."""
    mood = draft.rng.choice("+-0")
    draft.label_target(draft.add_target(draft.draw_kind()), "0", "0")
    return _publish(draft, draft.write("<aside>", mood), mood)


def _clause(draft: Draft, kind: str, stance: str) -> tuple[str, Frame]:
    target = draft.add_target(kind)
    frame = draft.rng.choice(frames_for(draft.wordings, draft.names[target].tags, stance))
    draft.label_target(target, stance, frame.feelings)
    return draft.write(frame.text, frame.sign, target), frame


def _publish(draft: Draft, text: str, mood: str) -> Example:
    """Dresses the text as a post, and sometimes pairs it with one more target that it leaves out."""
    rng = draft.rng
    if rng.random() < 0.25:
        text = draft.write("<opener>", mood) + text
    if not text.endswith(("?", "？")):
        text += draft.write("<end>", mood)
    if mood in "+-" and rng.random() < 0.15:
        text += draft.write("( |)<emoji>", mood)
    if rng.random() < 0.12:
        text += draft.write(" <trailer>")
    if rng.random() < ABSENT_TARGET_SHARE:
        draft.label_target(draft.add_target(rng.choice((draft.names[0].kind, draft.draw_kind()))), "0", "0")
    return draft.finish(text, mood)


WRITERS = {one_target: 42, joined_clauses: 22, interlocked_targets: 19, aspects: 12, emoji_only: 3, no_target: 2}
